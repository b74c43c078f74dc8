// A batched spatial index on the GPU: each cloud's points in buckets of 32 neighbours, in groups of 32
// buckets, in regions of 32 groups.
#pragma once

#include "kernels/common/clouds.h"
#include "kernels/common/device.cuh"

namespace ks {

constexpr int kFanOut = kWarp;
constexpr int kGroupPoints = kFanOut * kFanOut;

struct alignas(16) Node {
  Box box;
  int first;  ///< the lowest index in it; -1 if it is empty
};

/// In two loads, once the index is built.
__device__ inline Node loadNode(const Node* node) {
  const float4 a = __ldg(reinterpret_cast<const float4*>(node));
  const float4 b = __ldg(reinterpret_cast<const float4*>(node) + 1);
  return {{{a.x, a.y, a.z}, {a.w, b.x, b.y}}, __float_as_int(b.z)};
}

struct Cube {
  Point low;
  float side;
};

__device__ inline int indexOf(float4 point) { return __float_as_int(point.w); }

struct BuildOptions {
  bool split;  ///< takes longer, for tighter buckets
  /// Flags that an earlier kernel wrote. Where they are given and all zero, nothing is built.
  const int* wanted = nullptr;
  int wantedCount = 0;
};

/// Every cloud is padded to whole groups; padding has the index -1 and lies in no box. The workspace is 33
/// bytes for each padded point. Which bucket a point is in may vary from run to run, so no result may depend
/// on it.
struct SpatialIndex {
  int groupsPerCloud;
  int regionsPerCloud;
  float4* points;  ///< x, y, z, and the bits of the point's index in its cloud
  Node* buckets;
  Node* groups;
  Node* regions;
  int* built;  ///< zero if nothing wanted the index

  /// For the build alone.
  struct Scratch {
    Cube* cubes;
    unsigned* places;
    int* ranks;
    int* bins[2];
    int* groupStarts[2];
  } scratch;

  void allocate(WorkspaceAllocator& allocator, const Clouds& clouds);
  /// One cooperative launch.
  KsStatus build(const Clouds& clouds, const BuildOptions& options, cudaStream_t stream) const;
};

}  // namespace ks
