// A best-first search of the spatial index, shared by ball_query, knn and three_interpolate.
//
// Every node has 32 children, so a warp tests all of them at once: each lane computes a lower bound on the
// keys in one child (see search.h). The warp visits the children in ascending order of that bound, and stops
// when no bound is below the K-th smallest key that it holds.
//
//   block   8 consecutive queries
//   warp    one query, whose K smallest keys stay sorted in its registers (warp_select.cuh)
//   lane    one child of the current node, or one point of the current bucket; both loads are coalesced
//
// Alignment: nodes and points are read with 16-byte loads from the workspace (see spatial_index.cuh).
#pragma once

#include "kernels/common/spatial_index.cuh"
#include "kernels/common/warp_select.cuh"

namespace ks {

constexpr int kSearchWarps = 8;
// The occupancy to compile for with one key per lane. Fewer registers and more resident warps hide the
// latency of the shuffles better. An sm_75 SM holds only 32 warps.
#if __CUDA_ARCH__ >= 800
constexpr int kSearchBlocksPerSm = 6;
#else
constexpr int kSearchBlocksPerSm = 4;
#endif

/// Calls visit(node) for those of nodes[first, min(first + 32, end)) that may still hold a wanted key, in
/// ascending order of their bounds.
/// @tparam Select A WarpSelect, which `visit` updates.
template <class Args, class Select, class Visit>
__device__ void visitBestFirst(const Args& args, Point query, const Select& select, const Node* nodes,
                               int first, int end, Visit visit) {
  using Key = typename Args::Key;
  Key bound = kNoKey<Key>;
  if (first + laneId() < end) {
    const Node node = loadNode(nodes + first + laneId());
    bound = args.key(squaredDistance(node.box, query), node.first);
  }
  for (Key lowest = warpMin(bound); lowest < select.worst(); lowest = warpMin(bound)) {
    const int lane = __ffs(__ballot_sync(kAllLanes, bound == lowest)) - 1;
    if (laneId() == lane) bound = kNoKey<Key>;
    visit(first + lane);
  }
}

/// @tparam KeysPerLane The keys that each lane holds, so that one pass selects up to 32 * KeysPerLane.
/// @tparam Args The op's arguments, which define its keys (see search.h).
template <int KeysPerLane, class Args>
__global__ void __launch_bounds__(kSearchWarps* kWarp, KeysPerLane == 1 ? kSearchBlocksPerSm : 2)
    spatialIndexSearchKernel(Args args, SpatialIndex index) {
  const int row = (blockIdx.x * kSearchWarps) + warpId();
  if (row >= args.rows() || __ldg(index.built) == 0) return;
  const int cloud = args.cloudOf(row);
  const Point query = args.queries.points[row];
  const int firstGroup = cloud * index.groupsPerCloud;

  searchRowByWarp<KeysPerLane>(args, row, [&](auto& select) {
    const auto visitBucket = [&](int bucket) {
      const float4 point = __ldg(index.points + (static_cast<std::size_t>(bucket) * kFanOut) + laneId());
      select.offer(args.key(squaredDistance(position(point), query), indexOf(point)));
    };
    const auto visitGroup = [&](int group) {
      visitBestFirst(args, query, select, index.buckets, group * kFanOut, (group + 1) * kFanOut, visitBucket);
    };
    const auto visitRegion = [&](int region) {
      visitBestFirst(args, query, select, index.groups, firstGroup + (region * kFanOut),
                     firstGroup + index.groupsPerCloud, visitGroup);
    };
    for (int first = 0; first < index.regionsPerCloud; first += kWarp) {
      visitBestFirst(args, query, select, index.regions + (cloud * index.regionsPerCloud), first,
                     index.regionsPerCloud, visitRegion);
    }
  });
}

/// The kernel exits at once if the build of the index was skipped (see BuildOptions).
template <class Args>
KsStatus launchIndexSearch(const Args& args, const SpatialIndex& index, cudaStream_t stream) {
  withKeysPerLane(args.neighbours, [&](auto keysPerLane) {
    spatialIndexSearchKernel<decltype(keysPerLane)::value, Args>
        <<<divideUp(args.rows(), kSearchWarps), kSearchWarps * kWarp, 0, stream>>>(args, index);
  });
  return launchStatus();
}

}  // namespace ks
