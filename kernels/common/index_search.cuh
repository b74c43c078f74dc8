// A search through the spatial index, a warp for each query. At each level a lane bounds the keys of one
// node, and the warp visits nodes from the lowest bound up, until none can better the worst key that it
// holds.
#pragma once

#include "kernels/common/spatial_index.cuh"
#include "kernels/common/warp_select.cuh"

namespace ks {

constexpr int kSearchWarps = 8;
// With one layer of keys, fewer registers and more warps hide the shuffles better. Turing holds only 32
// warps.
#if __CUDA_ARCH__ >= 800
constexpr int kSearchBlocksPerSm = 6;
#else
constexpr int kSearchBlocksPerSm = 4;
#endif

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

template <int KeysPerLane, class Args>
__global__ void __launch_bounds__(kSearchWarps* kWarp, KeysPerLane == 1 ? kSearchBlocksPerSm : 2)
    spatialIndexSearchKernel(Args args, SpatialIndex index) {
  const int row = blockIdx.x * kSearchWarps + warpId();
  if (row >= args.rows() || __ldg(index.built) == 0) return;
  const int cloud = args.cloudOf(row);
  const Point query = args.queries.points[row];
  const int firstGroup = cloud * index.groupsPerCloud;

  searchRowByWarp<KeysPerLane>(args, row, [&](auto& select) {
    const auto visitBucket = [&](int bucket) {
      const float4 point = __ldg(index.points + static_cast<std::size_t>(bucket) * kFanOut + laneId());
      select.offer(args.key(squaredDistance(position(point), query), indexOf(point)));
    };
    const auto visitGroup = [&](int group) {
      visitBestFirst(args, query, select, index.buckets, group * kFanOut, (group + 1) * kFanOut, visitBucket);
    };
    const auto visitRegion = [&](int region) {
      visitBestFirst(args, query, select, index.groups, firstGroup + region * kFanOut,
                     firstGroup + index.groupsPerCloud, visitGroup);
    };
    for (int first = 0; first < index.regionsPerCloud; first += kWarp) {
      visitBestFirst(args, query, select, index.regions + cloud * index.regionsPerCloud, first,
                     index.regionsPerCloud, visitRegion);
    }
  });
}

/// Does nothing if the index's build was called off.
template <class Args>
KsStatus launchIndexSearch(const Args& args, const SpatialIndex& index, cudaStream_t stream) {
  withKeysPerLane(args.neighbours, [&](auto keysPerLane) {
    spatialIndexSearchKernel<decltype(keysPerLane)::value, Args>
        <<<divideUp(args.rows(), kSearchWarps), kSearchWarps * kWarp, 0, stream>>>(args, index);
  });
  return launchStatus();
}

}  // namespace ks
