// Builds the spatial index in one cooperative kernel.
//
// Two counting sorts, each with as many bins as points, put the points approximately in Hilbert order. The
// first cuts the curve into equal pieces. The second subdivides a piece that received n points into n bins,
// which adapts to the density of the cloud. If the cloud has structure finer than the curve's cells, many
// points still share a bin. Each crowded bin then gets a curve of its own, over its bounding cube, and both
// sorts are repeated within the bins, as a further level. Bounding boxes are finally reduced from the buckets
// upwards. One kernel with grid-wide barriers has less launch overhead than a radix sort, and can decide on
// further levels, or skip the whole build, without a host synchronisation.
//
//   block   a run of consecutive groups of 1024 points, one at a time; in a prefix sum, one tile of bins
//   warp    one bucket of 32 points; in the last step, one region of 32 groups
//   lane    one point and one bin; in the last step, one group
//
// Alignment: every array comes from the WorkspaceAllocator, which aligns it for the 16-byte accesses.
#include <cooperative_groups.h>

#include <algorithm>

#include "kernels/common/bin_counts.cuh"
#include "kernels/common/block_scan.cuh"
#include "kernels/common/hilbert.cuh"

namespace ks {
namespace {

constexpr int kThreads = kGroupPoints;
static_assert(kThreads == kBlockScanThreads, "block-wide scans and reductions use one lane for each warp");

// A bin is crowded if it holds more than a bucket. A search has to test all of a bin, so a cloud gets a
// further level if the mean of its points' bin sizes exceeds this.
constexpr unsigned long long kMaxMeanBinSize = 64;
// Each level resolves scales up to 1024 times finer than the one before.
constexpr int kMaxLevels = 8;

// Takes the place of a point's bin once the point has been moved for the last time.
constexpr unsigned kSettled = ~0U;
// In a further level, this is the count of a bin that has such a point in its place, and gets no other.
constexpr int kSettledBin = -1;

// In the sorted order, a point that a further level will move has no index, but the start of its bin. That is
// stored below the -1 of padding. The same function decodes it, and gives a negative start for any other.
__device__ int flipBinStart(int value) { return -2 - value; }

__device__ Node emptyNode() { return {emptyBox(), -1, 0}; }
__device__ Node warpParent(const Node& child) {
  return {warpUnion(child.box), static_cast<int>(warpMin(static_cast<unsigned>(child.first))),
          warpSum(child.finitePoints)};
}

// The position of this thread within the group that its block is working on.
struct Slot {
  int group;
  int cloud;
  GroupRange groups;  // of the cloud
  int length;         // of the cloud

  __device__ int groupInCloud() const { return group - groups.first; }
  __device__ int index() const { return (groupInCloud() * kThreads) + threadIdx.x; }
  __device__ bool isPoint() const { return index() < length; }
  // Where the cloud starts in the padded arrays.
  __device__ std::size_t base() const { return static_cast<std::size_t>(groups.first) * kThreads; }
  __device__ std::size_t at() const { return (static_cast<std::size_t>(group) * kThreads) + threadIdx.x; }
  // A tile is 2^shift groups of bins, so that a cloud has at most one tile for each thread of a block.
  __device__ int tileShift() const { return 32 - __clz((groups.count - 1) / kThreads); }
};

// Consecutive places in a cloud's sorted order.
struct Range {
  int start, count;

  __device__ bool isCrowded() const { return count > kFanOut; }
  // The place of a Hilbert code if the range covers the curve evenly, with kCodeBits fractional bits.
  __device__ std::uint64_t placeOf(unsigned code) const {
    return (static_cast<std::uint64_t>(start) << kCodeBits) + (static_cast<std::uint64_t>(code) * count);
  }
};

// The bounding box of a crowded bin, as ordered integers. The low corner is inverted, so that all six only
// increase from zero, and one atomic instruction updates them.
struct BinBounds {
  unsigned words[sizeof(Node) / sizeof(unsigned)];

  // The whole warp must call it with the same box.
  __device__ void expand(const Box& box) {
    const int axis = laneId() % 3;
    const Point corner = laneId() < 3 ? box.low : box.high;
    const unsigned bits = toOrdered(axis == 0 ? corner.x : axis == 1 ? corner.y : corner.z);
    if (laneId() < 6) atomicMax(words + laneId(), laneId() < 3 ? ~bits : bits);
  }
  __device__ Cube cube() const {
    const Point low{fromOrdered(~words[0]), fromOrdered(~words[1]), fromOrdered(~words[2])};
    return {low, fmaxf(fromOrdered(words[3]) - low.x,
                       fmaxf(fromOrdered(words[4]) - low.y, fromOrdered(words[5]) - low.z))};
  }
};

// Gives each cloud of a packed batch its groups.
__device__ void assignPackedGroups(const Clouds& clouds, const SpatialIndex& index) {
  if (blockIdx.x == 0) {
    blockFindStarts(clouds.batch, index.firstGroups, [&](int cloud) {
      const int length = clouds.length(cloud);
      return length > index.skippedLength ? divideUp(length, kGroupPoints) : 0;
    });
    for (int group = threadIdx.x; group < index.groupCount(); group += kThreads)
      index.groupOwners[group] =
          lastAtOrBefore(clouds.batch, group, [&](int cloud) { return index.firstGroups[cloud]; });
  }
  cooperative_groups::this_grid().sync();
}

class Builder {
 public:
  __device__ Builder(const Clouds& clouds, const SpatialIndex& index)
      : clouds_(clouds), index_(index), scratch_(index.scratch) {
    const unsigned groups = index.groupCount();
    const unsigned perBlock = divideUp(groups, gridDim.x);
    first_.group = blockIdx.x * perBlock;
    endGroup_ = min(groups, first_.group + perBlock);
    if (first_.group < endGroup_) first_ = slotOf(first_.group);
  }

  __device__ void sort() const {
    if (blockIdx.x == 0 && threadIdx.x == 0) *scratch_.levels = 1;
    phase([&](const Slot& slot) {
      scratch_.bins[0][slot.at()] = 0;
      if (slot.groupInCloud() != 0) return;
      const Cube cube = findBoundingCube(clouds_.cloud(slot.cloud), slot.length);
      if (threadIdx.x == 0) scratch_.cubes[slot.cloud] = cube;
    });
    phase([&](const Slot& slot) {
      countEvenly(slot, slot.isPoint(), [&] {
        return Range{0, slot.length}.placeOf(hilbertCode(pointOf(slot), scratch_.cubes[slot.cloud]));
      });
    });
    for (int level = 1;; ++level) {
      scanBins(0, level);
      phaseWithBins(0, [&](const Slot& slot) { countByDensity(slot); });
      scanBins(1, level);
      const bool isLast = *scratch_.levels == level;
      phaseWithBins(1, [&](const Slot& slot) { scatter(slot, isLast); });
      if (isLast) return;
      phase([&](const Slot& slot) { boundCrowdedBins(slot); });
      phaseWithBins(1, [&](const Slot& slot) {
        countEvenly(slot, isMoving(slot), [&] { return placeWithinBin(slot); });
      });
    }
  }

  __device__ void makeNodes() const {
    forEachSlot([&](const Slot& slot) { fillGroup(slot); });
    if (hasOneRegionEach()) return;
    cooperative_groups::this_grid().sync();
    for (int group = (blockIdx.x * kWarp) + warpId(); group < index_.groupCount();
         group += gridDim.x * kWarp) {
      const Slot slot = slotOf(group);
      if (slot.groupInCloud() % kFanOut != 0) continue;
      const Node node = warpParent(
          slot.groupInCloud() + laneId() < slot.groups.count ? index_.groups[group + laneId()] : emptyNode());
      if (laneId() == 0) index_.regions[slot.groups.first + (slot.groupInCloud() / kFanOut)] = node;
    }
  }

 private:
  __device__ bool hasOneRegionEach() const { return index_.groupsPerCloud <= kFanOut; }
  __device__ Slot slotOf(int group) const {
    const int cloud = index_.cloudOf(group);
    return {group, cloud, index_.groupsOf(cloud), clouds_.length(cloud)};
  }
  __device__ Point pointOf(const Slot& slot) const { return clouds_.cloud(slot.cloud)[slot.index()]; }
  __device__ bool isMoving(const Slot& slot) const {
    return slot.isPoint() && scratch_.places[slot.at()] != kSettled;
  }

  // Calls visit(slot) for every slot, with one block for each group.
  template <class Visit>
  __device__ void forEachSlot(Visit visit) const {
#pragma unroll 1
    for (Slot slot = first_; slot.group < endGroup_; ++slot.group) {
      if (slot.groupInCloud() == slot.groups.count) slot = slotOf(slot.group);
      visit(slot);
    }
  }

  // The same, followed by a grid-wide barrier.
  template <class Visit>
  __device__ void phase(Visit visit) const {
    forEachSlot(visit);
    cooperative_groups::this_grid().sync();
  }

  __device__ static int* tileStarts() {
    __shared__ int starts[kThreads];
    return starts;
  }

  // A phase that may call `binRange` for this pass. Each block finishes the prefix sum of `scanBins` for
  // itself, which takes less time than another grid-wide barrier.
  template <class Visit>
  __device__ void phaseWithBins(int pass, Visit visit) const {
    int summedCloud = -1;
    phase([&](const Slot& slot) {
      if (slot.cloud != summedCloud) {
        const int* totals = scratch_.tileTotals[pass] + slot.groups.first;
        const int lastTile = (slot.groups.count - 1) >> slot.tileShift();
        const PrefixSum sums = blockExclusiveSum(threadIdx.x <= lastTile ? totals[threadIdx.x] : 0);
        tileStarts()[threadIdx.x] = sums.before;
        __syncthreads();
        summedCloud = slot.cloud;
      }
      visit(slot);
    });
  }

  // The places of the points that share a bin with this slot's point.
  __device__ Range binRange(int pass, const Slot& slot) const {
    const auto startOf = [&](int bin) {
      return tileStarts()[(bin / kThreads) >> slot.tileShift()] + scratch_.bins[pass][slot.base() + bin];
    };
    const int bin = scratch_.places[slot.at()];
    const int start = startOf(bin);
    return {start, (bin + 1 < slot.length ? startOf(bin + 1) : slot.length) - start};
  }

  // The integer part of place() is the point's bin. Its fraction waits in `ranks` for the second pass.
  template <class Place>
  __device__ void countEvenly(const Slot& slot, bool moves, Place place) const {
    __shared__ BinCache<kThreads> cache;
    if (slot.group == first_.group) cache.clear();
    unsigned bin = kNoBin;
    if (moves) {
      const std::uint64_t fixedPoint = place();
      scratch_.places[slot.at()] = bin = fixedPoint >> kCodeBits;
      scratch_.ranks[slot.at()] = fixedPoint % (1U << kCodeBits);
      bin += slot.base();
    }
    cache.increment(scratch_.bins[0], bin);
    if (slot.group + 1 == endGroup_) cache.flush(scratch_.bins[0]);
    if (slot.index() == 0) scratch_.crowding[slot.cloud] = 0;
  }

  __device__ void countByDensity(const Slot& slot) const {
    unsigned bin = kNoBin;
    if (isMoving(slot))
      scratch_.places[slot.at()] = bin = binRange(0, slot).placeOf(scratch_.ranks[slot.at()]) >> kCodeBits;
    scratch_.ranks[slot.at()] = rankInBin(scratch_.bins[1] + slot.base(), bin);
  }

  // Turns the counts into offsets within each tile of bins. The first pass also resets the bins of the
  // second, and the second decides whether another level follows.
  __device__ void scanBins(int pass, int level) const {
    phase([&](Slot slot) {
      const int tile = slot.groupInCloud() >> slot.tileShift();
      if (tile << slot.tileShift() != slot.groupInCloud()) return;
      const int end = slot.groups.first + min((tile + 1) << slot.tileShift(), slot.groups.count);
      int carried = 0;
      for (; slot.group < end; ++slot.group) {
        const int counted = scratch_.bins[pass][slot.at()];
        const int count = counted == kSettledBin ? 1 : counted;
        if (pass == 0) {
          scratch_.bins[1][slot.at()] = counted == kSettledBin ? 1 : 0;
        } else if (Range{0, count}.isCrowded() && level < kMaxLevels) {
          const auto square = static_cast<unsigned long long>(count) * count;
          if (atomicAdd(scratch_.crowding + slot.cloud, square) + square > kMaxMeanBinSize * slot.length)
            *scratch_.levels = level + 1;
        }
        const PrefixSum sums = blockExclusiveSum(count);
        scratch_.bins[pass][slot.at()] = carried + sums.before;
        carried += sums.total;
      }
      if (threadIdx.x == 0) scratch_.tileTotals[pass][slot.groups.first + tile] = carried;
    });
  }

  // No two crowded bins start in the same bucket, so a bin's bounds can use that bucket's node, which is not
  // yet needed.
  __device__ BinBounds& boundsOf(const Slot& slot, int start) const {
    return reinterpret_cast<BinBounds*>(index_.buckets)[(slot.base() + start) / kFanOut];
  }

  // Moves the points to their places. If another level follows, only those of crowded bins take part in it.
  __device__ void scatter(const Slot& slot, bool isLast) const {
    if (isMoving(slot)) {
      const Point p = pointOf(slot);
      const Range bin = binRange(1, slot);
      const int label = !isLast && bin.isCrowded() ? flipBinStart(bin.start) : slot.index();
      index_.points[slot.base() + bin.start + scratch_.ranks[slot.at()]] =
          make_float4(p.x, p.y, p.z, __int_as_float(label));
      if (!isLast && label >= 0) scratch_.places[slot.at()] = kSettled;
    }
    if (!isLast && laneId() == 0) boundsOf(slot, slot.index()) = {};
  }

  __device__ float4 sortedPoint(const Slot& slot) const {
    return slot.isPoint() ? index_.points[slot.at()] : make_float4(0, 0, 0, __int_as_float(-1));
  }

  // Also resets the bins of the first pass. A crowded bin is longer than a warp, so it reaches the warp's
  // first lane or its last.
  __device__ void boundCrowdedBins(const Slot& slot) const {
    const float4 point = sortedPoint(slot);
    scratch_.bins[0][slot.at()] = indexOf(point) >= 0 ? kSettledBin : 0;
    const int own = flipBinStart(indexOf(point));
    const auto bound = [&](int start) {
      const bool counts = own == start && isFinite(position(point));
      boundsOf(slot, start).expand(warpUnion(counts ? expandBox(emptyBox(), position(point)) : emptyBox()));
    };
    const int first = __shfl_sync(kAllLanes, own, 0);
    const int last = __shfl_sync(kAllLanes, own, kWarp - 1);
    if (first >= 0) bound(first);
    if (last >= 0 && last != first) bound(last);
  }

  // If a crowded bin holds only copies of one point, they keep their places.
  __device__ std::uint64_t placeWithinBin(const Slot& slot) const {
    const Range bin = binRange(1, slot);
    const Cube cube = boundsOf(slot, bin.start).cube();
    if (cube.side > 0) return bin.placeOf(hilbertCode(pointOf(slot), cube));
    return static_cast<std::uint64_t>(bin.start + scratch_.ranks[slot.at()]) << kCodeBits;
  }

  __device__ void fillGroup(const Slot& slot) const {
    __shared__ Node buckets[kFanOut];
    const float4 point = sortedPoint(slot);
    if (!slot.isPoint()) index_.points[slot.at()] = point;
    const Node bucket =
        warpParent({boxOf(point), indexOf(point), slot.isPoint() && isFinite(position(point)) ? 1 : 0});
    __syncthreads();
    if (laneId() == 0) buckets[warpId()] = bucket;
    __syncthreads();
    if (warpId() != 0) return;
    index_.buckets[(slot.group * kFanOut) + laneId()] = buckets[laneId()];
    const Node group = warpParent(buckets[laneId()]);
    if (laneId() != 0) return;
    index_.groups[slot.group] = group;
    if (hasOneRegionEach()) index_.regions[slot.group] = {{emptyBox().high, emptyBox().low}, 0, 0};
  }

  const Clouds& clouds_;
  const SpatialIndex& index_;
  const SpatialIndex::Scratch& scratch_;
  Slot first_{};  // of this block
  int endGroup_;
};

__global__ void __launch_bounds__(kThreads)
    spatialIndexBuildKernel(Clouds clouds, SpatialIndex index, BuildOptions options) {
  bool wanted = options.wanted == nullptr;
  for (int i = threadIdx.x; i < options.wantedCount; i += kThreads)
    wanted |= options.wanted[i] > options.wantedAbove;
  wanted = __syncthreads_or(wanted);
  if (wanted && clouds.isPacked()) {
    assignPackedGroups(clouds, index);
    wanted = index.groupCount() > 0;
  }
  if (blockIdx.x == 0 && threadIdx.x == 0) *index.built = wanted;
  if (!wanted) return;
  const Builder builder(clouds, index);
  builder.sort();
  builder.makeNodes();
}

}  // namespace

void SpatialIndex::allocate(WorkspaceAllocator& allocator, const Clouds& clouds, int skippedPackedLength) {
  *this = {};
  groupsPerCloud = divideUp(clouds.count, kGroupPoints);
  if (clouds.isPacked()) {
    skippedLength = skippedPackedLength;
    const int indexedClouds = std::min(clouds.batch, clouds.rows() / (skippedLength + 1));
    groupCapacity = std::max(1, (clouds.rows() / kGroupPoints) + indexedClouds);
    firstGroups = allocator.take<int>(clouds.batch + 1);
    groupOwners = allocator.take<int>(groupCapacity);
    if (firstGroups != nullptr) groupEnd = firstGroups + clouds.batch;
  } else {
    groupCapacity = clouds.batch * groupsPerCloud;
  }
  const std::size_t groupCount = groupCapacity;
  const std::size_t slots = groupCount * kGroupPoints;
  points = allocator.take<float4>(slots);
  buckets = allocator.take<Node>(groupCount * kFanOut);
  groups = allocator.take<Node>(groupCount);
  regions = allocator.take<Node>(groupCount);
  built = allocator.take<int>(1);
  scratch = {allocator.take<Cube>(clouds.batch),
             allocator.take<unsigned>(slots),
             allocator.take<int>(slots),
             {allocator.take<int>(slots), allocator.take<int>(slots)},
             {allocator.take<int>(groupCount), allocator.take<int>(groupCount)},
             allocator.take<unsigned long long>(clouds.batch),
             allocator.take<int>(1)};
}

KsStatus SpatialIndex::build(const Clouds& clouds, const BuildOptions& options, cudaStream_t stream) const {
  return withResidentBlocks(spatialIndexBuildKernel, kThreads, [&](int resident) {
    const int blocks = divideUp(groupCapacity, divideUp(groupCapacity, resident));
    return launchCooperative(spatialIndexBuildKernel, blocks, kThreads, stream, clouds, *this, options);
  });
}

}  // namespace ks
