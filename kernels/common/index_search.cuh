// A best-first search of the spatial index, shared by ball_query, knn and three_interpolate.
//
// Every node has 32 children, so a warp tests all of them at once: each lane computes a lower bound on the
// keys in one child (see search.h). The warp visits the children in ascending order of that bound, and skips
// those whose bound is not below the K-th smallest key that it holds. Many boxes may contain the query, and
// the large ones hold few points near it. So a search by distance first descends through the tightest of
// them.
//
//   block   4 consecutive queries
//   warp    one query, whose K smallest keys stay sorted in its registers (warp_select.cuh)
//   lane    one child of the current node, or one point of the current bucket; both loads are coalesced
//
// Alignment: nodes and points are read with 16-byte loads from the workspace (see spatial_index.cuh).
#pragma once

#include "kernels/common/dependent_launch.cuh"
#include "kernels/common/spatial_index.cuh"
#include "kernels/common/warp_select.cuh"

namespace ks {

// A block keeps its registers until its slowest query is done, so small blocks are faster.
constexpr int kSearchWarps = 4;
// The occupancy to compile for with one key per lane. Fewer registers and more resident warps hide the
// latency of the shuffles better.
constexpr int kSearchBlocksPerSm = kMaxThreadsPerSm / (kSearchWarps * kWarp);

/// An upper bound on the squared distance from `p` to any point in the box. Like the lower bound, it holds
/// despite rounding.
__device__ inline float squaredReach(const Box& box, Point p) {
  const auto along = [](float low, float high, float at) { return fmaxf(fabsf(low - at), fabsf(high - at)); };
  return squaredDistance(Point{along(box.low.x, box.high.x, p.x), along(box.low.y, box.high.y, p.y),
                               along(box.low.z, box.high.z, p.z)},
                         Point{});
}

/// A node's turn among the children of its parent: the largest comes next, so one reduction finds its lane.
/// The order need not be exact, so `priority`, which is lowest first and below 2^31, loses its low bits.
__device__ inline unsigned turnOf(unsigned priority) { return (~priority & ~(kWarp - 1U)) | laneId(); }
constexpr unsigned kNoTurn = 0;

/// The priority of a node with this bound on its keys. It is never zero for a key of 64 bits.
template <class Key>
__device__ unsigned priorityOf(Key bound) {
  const unsigned byIndex = min(static_cast<unsigned>(bound), 1U << 24) * kWarp;
  if constexpr (sizeof(Key) == sizeof(unsigned)) {
    return byIndex;
  } else {
    return max(static_cast<unsigned>(bound >> 32), byIndex + kWarp);
  }
}

/// Guides the first descent of a search by distance, and returns whether this lane's node comes first. That
/// is the one with the shortest reach of those that contain the query, or else the one with the lowest bound.
/// The reach of any node with K points also limits the K-th distance.
/// @tparam Select A WarpSelect of 64-bit keys, whose high word is the distance.
template <class Key, class Select>
__device__ bool guideDescent(const Node& node, Key bound, Point query, int neighbours, Select& select) {
  const unsigned reach = __float_as_uint(squaredReach(node.box, query));
  select.restrictTo((static_cast<Key>(warpMin(node.finitePoints >= neighbours ? reach : ~0U)) << 32) | ~0U);
  // A reach of zero means duplicates, which are best visited by index.
  const bool contains = (bound >> 32) == 0 && reach != 0;
  const unsigned shortest = warpMin(contains ? reach : ~0U);
  return shortest != ~0U ? contains && reach == shortest : bound == warpMin(bound);
}

/// Calls visit(node) for those of nodes[first, min(first + 32, end)) that may still hold a wanted key, in
/// about ascending order of their bounds.
/// @tparam Select A WarpSelect, which `visit` updates.
/// @param isOnly Whether there is just one node, which is then entered without a test.
template <class Args, class Select, class Visit>
__device__ void visitBestFirst(const Args& args, Point query, Select& select, bool isFirstDescent,
                               const Node* nodes, int first, int end, Visit visit, bool isOnly = false) {
  using Key = typename Args::Key;
  Key bound = laneId() == 0 ? 0 : kNoKey<Key>;
  unsigned turn = turnOf(0);
  if (!isOnly) {
    const Node node = loadNode(nodes + min(first + laneId(), end - 1));
    bound = args.key(squaredDistance(node.box, query), first + laneId() < end ? node.first : -1);
    turn = turnOf(priorityOf(bound));
    if constexpr (Args::kOrdersByDistance) {
      if (isFirstDescent && guideDescent(node, bound, query, args.neighbours, select)) turn = turnOf(0);
    }
  }
  while (true) {
    const unsigned next = warpMax(bound < select.worst() ? turn : kNoTurn);
    if (next == kNoTurn) return;
    if (turn == next) turn = kNoTurn;
    visit(first + (next % kWarp));
  }
}

/// Finds and stores the neighbours of one query with one warp, unless its packed cloud is not in the index.
/// @tparam KeysPerLane The keys that each lane holds, so that one pass selects up to 32 * KeysPerLane.
/// @tparam Args The op's arguments, which define its keys (see search.h).
template <int KeysPerLane, class Args>
__device__ void searchIndexForRow(const Args& args, const SpatialIndex& index, int row, Point query) {
  const int cloud = args.cloudOf(row);
  const GroupRange groups = index.groupsOf(cloud);
  if (groups.count == 0) return;

  const bool isQuery = row - args.queries.firstRow(cloud) < args.queries.length(cloud);
  searchRowByWarp<KeysPerLane>(args, row, isQuery, [&](auto& select) {
    bool isFirstDescent = true;
    const auto visitBucket = [&](int bucket) {
      isFirstDescent = false;
      const float4 point = __ldg(index.points + (static_cast<std::size_t>(bucket) * kFanOut) + laneId());
      select.offer(args.key(squaredDistance(position(point), query), indexOf(point)));
    };
    const auto visitGroup = [&](int group) {
      visitBestFirst(args, query, select, isFirstDescent, index.buckets, group * kFanOut,
                     (group + 1) * kFanOut, visitBucket);
    };
    const auto visitRegion = [&](int region) {
      visitBestFirst(args, query, select, isFirstDescent, index.groups, groups.first + (region * kFanOut),
                     groups.first + groups.count, visitGroup);
    };
    const int regions = divideUp(groups.count, kFanOut);
    for (int first = 0; first < regions; first += kWarp) {
      visitBestFirst(args, query, select, isFirstDescent, index.regions + groups.first, first, regions,
                     visitRegion, regions == 1);
    }
  });
}

template <int KeysPerLane, class Args>
__global__ void __launch_bounds__(kSearchWarps* kWarp, KeysPerLane == 1 ? kSearchBlocksPerSm : 4)
    spatialIndexSearchKernel(Args args, SpatialIndex index, const bool* finished) {
  const int row = (blockIdx.x * kSearchWarps) + uniformWarpId();
  if (row >= args.rows()) return;
  const Point query = args.queries.points[row];
  const bool isFinished = finished != nullptr && finished[row];
  gridDependencySync();
  // Every read of the index depends on this load, so the compiler cannot move one before the wait.
  if ((__ldca(index.built) != 0) & !isFinished) searchIndexForRow<KeysPerLane>(args, index, row, query);
}

/// Must directly follow the build of the index. The kernel exits at once if that was skipped (see
/// BuildOptions).
/// @param finished Optional flags in device memory for the rows that an earlier kernel has already answered.
template <class Args>
KsStatus launchIndexSearch(const Args& args, const SpatialIndex& index, cudaStream_t stream,
                           const bool* finished = nullptr) {
  return withKeysPerLane(args.neighbours, [&](auto keysPerLane) {
    return launchProgrammaticDependent(spatialIndexSearchKernel<decltype(keysPerLane)::value, Args>,
                                       {divideUp(args.rows(), kSearchWarps), kSearchWarps * kWarp}, stream,
                                       args, index, finished);
  });
}

}  // namespace ks
