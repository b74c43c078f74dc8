#pragma once

#include "kernels/common/spatial_index.cuh"
#include "kernels/ops/knn/launchers.h"

namespace ks::knn {

/// The search by packets of 32 nearby queries (cuda_packets.cu), and its part of the workspace.
struct Packets {
  SpatialIndex queries;
  int* leftovers;  ///< the rows of the packets that were given up
  int* leftoverCount;

  void allocate(WorkspaceAllocator& allocator, const Args& args);
  /// Queues the search. The build of the points' `index` must have been queued.
  KsStatus search(const Args& args, const SpatialIndex& index, int smCount, cudaStream_t stream) const;
};

}  // namespace ks::knn
