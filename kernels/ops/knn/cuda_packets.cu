// The search of the spatial index for many queries with few neighbours, where a warp for each query would
// spend most of its instructions on the traversal.
//
// The queries get an index of their own, which puts them in Hilbert order. A bucket of that index is a
// packet: 32 nearby queries, which traverse the points' index together. A node is entered if any of them may
// find a neighbour in it, and then all of them test all of its points. Queries that lie far apart share few
// nodes, so a packet that exceeds a budget is given up, and a second kernel searches for its queries one by
// one (index_search.cuh).
//
//   block   4 consecutive packets
//   warp    one packet
//   lane    one query, whose neighbours stay sorted in its registers; while culling, one child of a node
//
// Alignment: all vector accesses are to the workspace, whose arrays the WorkspaceAllocator aligns.
#include "kernels/ops/knn/packets.cuh"

#include <algorithm>

#include "kernels/common/index_search.cuh"
#include "kernels/ops/knn/methods.h"

namespace ks::knn {
namespace {

using Key = Args::Key;

constexpr int kWarps = 4;
// Nine blocks give a thread 56 registers. With fewer registers, a LiDAR scan takes up to a sixth longer.
constexpr int kBlocksPerSm = clampBlocksPerSm(9, kWarps* kWarp);
// The second kernel has this many blocks for each SM, and strides over its rows.
constexpr int kLeftoverBlocksPerSm = 48;
// The budget is counted in tests of a node against the packet's queries. A bucket costs as much as this many.
constexpr int kBucketCost = 12;
// The consecutive points of a bucket that a search for one neighbour accepts or rejects together.
constexpr int kRunPoints = 8;

// A lower bound on the squared distance between the points of two boxes. It holds despite rounding.
__device__ float squaredGap(const Box& a, const Box& b) {
  const auto along = [](float below, float above) { return fmaxf(fmaxf(below, above), 0.0F); };
  return squaredDistance(
      Point{along(a.low.x - b.high.x, b.low.x - a.high.x), along(a.low.y - b.high.y, b.low.y - a.high.y),
            along(a.low.z - b.high.z, b.low.z - a.high.z)},
      Point{});
}

// A priority that follows `remoteness` to 8 bits of its mantissa, and then the logarithm of the node's lowest
// index. So among duplicates, the nodes that win the tie come first and let the others be skipped.
__device__ unsigned priorityOf(float remoteness, int first) {
  constexpr unsigned kLowBits = (1U << 15) - 1;
  // From 2 on, the low 5 bits of the exponent do not wrap.
  return (__float_as_uint(remoteness) & ~kLowBits) | ((__float_as_uint(first + 2.0F) >> 13) & kLowBits);
}

// The whole warp must call every member function together.
// @tparam Count The number of keys in each lane's registers. The neighbours are the last K of them.
template <int Count>
class Packet {
 public:
  __device__ Packet(float4 query, const Box& box, int neighbours, int budget)
      : query_(position(query)), box_(box), budget_(budget) {
#pragma unroll
    for (int i = 0; i < Count; ++i)
      keys_[i] = indexOf(query) >= 0 && i >= Count - neighbours ? kNoKey<Key> : 0;
  }

  // Returns false if it has given up.
  __device__ bool search(const SpatialIndex& index, GroupRange groups) {
    const auto visitBucket = [&](int bucket) {
      scan(index.points + (static_cast<std::size_t>(bucket) * kFanOut));
    };
    const auto visitGroup = [&](int group) {
      visitNear(index.buckets, group * kFanOut, kFanOut, visitBucket);
    };
    const auto visitRegion = [&](int region) {
      visitNear(index.groups, groups.first + (region * kFanOut), groups.count - (region * kFanOut),
                visitGroup);
    };
    const int regions = divideUp(groups.count, kFanOut);
    for (int first = 0; first < regions; first += kWarp)
      visitNear(index.regions + groups.first, first, regions - first, visitRegion);
    return budget_ >= 0;
  }

  __device__ void store(const Args& args, int row, bool isQuery) const {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const int slot = i - (Count - args.neighbours);
      if (slot < 0) continue;
      if (isQuery && static_cast<int>(keys_[i]) >= 0) {
        args.store(row, slot, keys_[i]);
      } else {
        args.pad(row, slot, 0);
      }
    }
  }

 private:
  __device__ Key worst() const { return keys_[Count - 1]; }

  // Calls visit(node) for those of up to 32 nodes in which a query may find a neighbour. Those that are near
  // the middle of the packet come first, and among them the small ones.
  template <class Visit>
  __device__ void visitNear(const Node* nodes, int first, int count, Visit visit) {
    const Node child = loadNode(nodes + first + min(laneId(), count - 1));
    const Point middle{(box_.low.x + box_.high.x) / 2, (box_.low.y + box_.high.y) / 2,
                       (box_.low.z + box_.high.z) / 2};
    const float remoteness = squaredDistance(child.box, middle) + (squaredReach(child.box, middle) / 16);
    const unsigned gap = __float_as_uint(squaredGap(child.box, box_));
    unsigned turn =
        laneId() < count && child.first >= 0 ? turnOf(priorityOf(remoteness, child.first)) : kNoTurn;
    while (budget_ >= 0) {
      const unsigned next = warpMax(gap <= reach_ ? turn : kNoTurn);
      if (next == kNoTurn) return;
      if (turn == next) turn = kNoTurn;
      --budget_;
      const int chosen = first + (next % kWarp);
      const Node node = loadNode(nodes + chosen);
      if (__any_sync(kAllLanes, Args::key(squaredDistance(node.box, query_), node.first) < worst()))
        visit(chosen);
    }
  }

  __device__ void scan(const float4* bucket) {
    __shared__ float4 staged[kWarps][kFanOut];
    float4* points = staged[warpId()];
    float4 own = __ldg(bucket + laneId());
    if (indexOf(own) < 0) own.x = NAN;  // Padding then comes after every point.
    __syncwarp();
    points[laneId()] = own;
    __syncwarp();
    const auto keyOf = [&](int i) {
      const float4 point = points[i];
      return (static_cast<Key>(__float_as_uint(squaredDistance(position(point), query_))) << 32) |
             static_cast<unsigned>(indexOf(point));
    };
    if constexpr (Count == 1) {
      // Comparing whole keys takes four instructions, so the distances first choose among runs of points.
      unsigned nearest[kFanOut / kRunPoints];
      unsigned limit = worst() >> 32;
#pragma unroll
      for (int i = 0; i < kFanOut; ++i) {
        const unsigned bits = keyOf(i) >> 32;
        nearest[i / kRunPoints] = i % kRunPoints == 0 ? bits : min(nearest[i / kRunPoints], bits);
      }
#pragma unroll
      for (const unsigned bits : nearest) limit = min(limit, bits);
      unsigned wanted = 0;
#pragma unroll
      for (int run = 0; run < kFanOut / kRunPoints; ++run) {
        if (nearest[run] == limit) wanted |= 1U << run;
      }
      while (wanted != 0) {
        const int first = popLane(wanted) * kRunPoints;
#pragma unroll
        for (int i = 0; i < kRunPoints; ++i) insert(keyOf(first + i));
      }
    } else {
      // Different lanes want different points, so each first marks its own, and all then insert in step.
      const unsigned limit = worst() >> 32;
      unsigned wanted = 0;
#pragma unroll
      for (int i = 0; i < kFanOut; ++i) {
        if (static_cast<unsigned>(keyOf(i) >> 32) <= limit) wanted |= 1U << i;
      }
      while (wanted != 0) insert(keyOf(popLane(wanted)));
    }
    reach_ = warpMax(static_cast<unsigned>(worst() >> 32));
    budget_ -= kBucketCost;
  }

  __device__ void insert(Key key) {
#pragma unroll
    for (int i = Count - 1; i > 0; --i) {
      if (key < keys_[i]) keys_[i] = key < keys_[i - 1] ? keys_[i - 1] : key;
    }
    keys_[0] = min(keys_[0], key);
  }

  const Point query_;
  const Box box_;
  Key keys_[Count];
  unsigned reach_ = ~0U;  // the bits of the largest K-th distance of any query
  int budget_;
};

// @tparam Count The number of neighbours in each thread's registers, which is at least K.
template <int Count>
__global__ void __launch_bounds__(kWarps* kWarp, kBlocksPerSm)
    knnPacketKernel(Args args, SpatialIndex index, Packets packets, int budget) {
  const SpatialIndex& sorted = packets.queries;
  const int bucket = (blockIdx.x * kWarps) + uniformWarpId();
  if (bucket / kFanOut >= sorted.groupCount()) return;
  const int cloud = sorted.cloudOf(bucket / kFanOut);
  const GroupRange groups = index.groupsOf(cloud);
  if (groups.count == 0) return;

  // In the index, a cloud's padding follows its queries, as it does in a padded batch.
  const float4 query = __ldg(sorted.points + (static_cast<std::size_t>(bucket) * kFanOut) + laneId());
  const int place = ((bucket - (sorted.groupsOf(cloud).first * kFanOut)) * kFanOut) + laneId();
  const bool isQuery = indexOf(query) >= 0;
  const bool isRow = place < args.queries.extent(cloud);
  const int row = args.queries.firstRow(cloud) + (isQuery ? indexOf(query) : place);

  Packet<Count> packet(query, loadNode(sorted.buckets + bucket).box, args.neighbours, budget);
  if (!__any_sync(kAllLanes, isQuery) || packet.search(index, groups)) {
    if (isRow) packet.store(args, row, isQuery);
    return;
  }
  const unsigned rows = __ballot_sync(kAllLanes, isRow);
  const int first = laneId() == 0 ? atomicAdd(packets.leftoverCount, __popc(rows)) : 0;
  const int slot = __shfl_sync(kAllLanes, first, 0) + lanesBefore(rows);
  if (isRow) packets.leftovers[slot] = row;
}

__global__ void __launch_bounds__(kSearchWarps* kWarp, kSearchBlocksPerSm)
    knnLeftoverKernel(Args args, SpatialIndex index, Packets packets) {
  const int count = *packets.leftoverCount;
  for (int i = (blockIdx.x * kSearchWarps) + uniformWarpId(); i < count; i += gridDim.x * kSearchWarps) {
    const int row = packets.leftovers[i];
    searchIndexForRow<1>(args, index, row, args.queries.points[row]);
  }
}

}  // namespace

void Packets::allocate(WorkspaceAllocator& allocator, const Args& args) {
  queries.allocate(allocator, args.queries);
  leftovers = allocator.take<int>(args.rows());
  leftoverCount = allocator.take<int>(1);
}

KsStatus Packets::search(const Args& args, const SpatialIndex& index, int smCount,
                         cudaStream_t stream) const {
  KS_TRY(status(cudaMemsetAsync(leftoverCount, 0, sizeof(int), stream)));
  KS_TRY(queries.build(args.queries, {}, stream));
  // The kernel lasts as long as its slowest packet, so the budget grows with the work that hides that one.
  const int budget = std::clamp(args.rows() / smCount * 3 / 5, 500, 1500);
  const auto kernel = args.neighbours == 1 ? knnPacketKernel<1> : knnPacketKernel<kMaxNeighboursPerThread>;
  kernel<<<queries.groupCapacity*(kFanOut / kWarps), kWarps * kWarp, 0, stream>>>(args, index, *this, budget);
  knnLeftoverKernel<<<smCount * kLeftoverBlocksPerSm, kSearchWarps * kWarp, 0, stream>>>(args, index, *this);
  return launchStatus();
}

}  // namespace ks::knn
