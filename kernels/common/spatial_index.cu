// Builds the spatial index in one cooperative kernel.
//
// Two counting sorts, each with as many bins as points, put the points approximately in Hilbert order. The
// first cuts the curve into equal pieces. The second subdivides a piece that received n points into n bins,
// which adapts to the density of the cloud. Bounding boxes are then reduced from the buckets upwards. One
// kernel with grid-wide barriers has less launch overhead than a radix sort, and can skip the whole build on
// a flag in device memory, without a host synchronisation.
//
//   block   one group of 1024 points at a time, in a grid-stride loop
//   warp    one bucket of 32 points; in the last step, one region of 32 groups
//   lane    one point and one bin; in the last step, one group
//
// Alignment: every array comes from the WorkspaceAllocator, which aligns it for the 16-byte accesses.
#include <cooperative_groups.h>

#include <algorithm>

#include "kernels/common/hilbert.cuh"
#include "kernels/common/split_group.cuh"

namespace ks {
namespace {

constexpr int kThreads = kGroupPoints;
static_assert(kThreads == kWarp * kWarp, "block-wide scans and reductions use one lane for each warp");

struct PrefixSum {
  int before, total;
};

// An exclusive prefix sum over the block, together with the block's total.
__device__ PrefixSum blockExclusiveSum(int value) {
  __shared__ int warpTotals[kWarp];
  const int running = warpInclusiveSum(value);
  __syncthreads();
  if (laneId() == kWarp - 1) warpTotals[warpId()] = running;
  __syncthreads();
  const int warps = warpInclusiveSum(warpTotals[laneId()]);
  return {__shfl_sync(kAllLanes, warps, warpId()) - warpTotals[warpId()] + running - value,
          __shfl_sync(kAllLanes, warps, kWarp - 1)};
}

// Increments a bin, unless `bin` is -1, and returns this thread's rank within it. The atomics are
// warp-aggregated, because in scans and among duplicates many lanes hit the same bin and would serialise.
__device__ int rankInBin(int* bins, int bin) {
  const unsigned peers = __match_any_sync(kAllLanes, bin);
  const int leader = __ffs(peers) - 1;
  int before = 0;
  if (bin >= 0 && laneId() == leader) before = atomicAdd(bins + bin, __popc(peers));
  return __shfl_sync(kAllLanes, before, leader) + lanesBefore(peers);
}

__device__ Node emptyNode() { return {emptyBox(), -1}; }
__device__ Node warpParent(const Node& child) {
  return {warpUnion(child.box), static_cast<int>(warpMin(static_cast<unsigned>(child.first)))};
}

// The position of this thread within the group that its block is working on.
struct Slot {
  int group;
  int cloud;
  int index;         // in the cloud
  int length;        // of the cloud
  std::size_t base;  // where the cloud starts in the padded arrays

  __device__ bool isPoint() const { return index < length; }
  __device__ std::size_t at() const { return base + index; }
};

class Builder {
 public:
  __device__ Builder(const Clouds& clouds, const SpatialIndex& index)
      : clouds_(clouds), index_(index), scratch_(index.scratch) {}

  __device__ void sort() const {
    for (int cloud = blockIdx.x; cloud < clouds_.batch; cloud += gridDim.x) {
      const Cube cube = findBoundingCube(clouds_.cloud(cloud), clouds_.length(cloud));
      if (threadIdx.x == 0) scratch_.cubes[cloud] = cube;
    }
    phase([&](const Slot& slot) { scratch_.bins[0][slot.at()] = scratch_.bins[1][slot.at()] = 0; });
    phase([&](const Slot& slot) { countEvenly(slot); });
    scanBins(0);
    phase([&](const Slot& slot) { countByDensity(slot); });
    scanBins(1);
    phase([&](const Slot& slot) {
      if (!slot.isPoint()) return;
      const Point p = clouds_.cloud(slot.cloud)[slot.index];
      const int place = binStart(1, slot, scratch_.places[slot.at()]) + scratch_.ranks[slot.at()];
      index_.points[slot.base + place] = make_float4(p.x, p.y, p.z, __int_as_float(slot.index));
    });
  }

  __device__ void makeNodes(bool split) const {
    phase([&](const Slot& slot) { fillGroup(slot, split); });
    const int regions = clouds_.batch * index_.regionsPerCloud;
    for (int region = (warpId() * gridDim.x) + blockIdx.x; region < regions; region += gridDim.x * kWarp) {
      const int cloud = region / index_.regionsPerCloud;
      const int group = ((region % index_.regionsPerCloud) * kFanOut) + laneId();
      const Node node =
          warpParent(group < index_.groupsPerCloud ? index_.groups[(cloud * index_.groupsPerCloud) + group]
                                                   : emptyNode());
      if (laneId() == 0) index_.regions[region] = node;
    }
  }

 private:
  // Calls visit(slot) for every slot, with one block for each group, and ends with a grid-wide barrier.
  template <class Visit>
  __device__ void phase(Visit visit) const {
    for (int group = blockIdx.x; group < clouds_.batch * index_.groupsPerCloud; group += gridDim.x) {
      const int cloud = group / index_.groupsPerCloud;
      const int firstGroup = cloud * index_.groupsPerCloud;
      visit(Slot{group, cloud, ((group - firstGroup) * kThreads) + static_cast<int>(threadIdx.x),
                 clouds_.length(cloud), static_cast<std::size_t>(firstGroup) * kThreads});
    }
    cooperative_groups::this_grid().sync();
  }

  __device__ void countEvenly(const Slot& slot) const {
    int bin = -1;
    if (slot.isPoint()) {
      const unsigned code = hilbertCode(clouds_.cloud(slot.cloud)[slot.index], scratch_.cubes[slot.cloud]);
      scratch_.places[slot.at()] = code;
      bin = (static_cast<std::uint64_t>(code) * slot.length) >> kCodeBits;
    }
    rankInBin(scratch_.bins[0] + slot.base, bin);
  }

  __device__ void countByDensity(const Slot& slot) const {
    int bin = -1;
    if (slot.isPoint()) {
      const std::uint64_t place = static_cast<std::uint64_t>(scratch_.places[slot.at()]) * slot.length;
      const int even = place >> kCodeBits;
      const int start = binStart(0, slot, even);
      const int end = even + 1 < slot.length ? binStart(0, slot, even + 1) : slot.length;
      bin = start + (((place % (1U << kCodeBits)) * (end - start)) >> kCodeBits);
      scratch_.places[slot.at()] = bin;
    }
    scratch_.ranks[slot.at()] = rankInBin(scratch_.bins[1] + slot.base, bin);
  }

  // Turns the counts into offsets by a two-level prefix sum: first over the bins of each group, and then over
  // the groups of each cloud.
  __device__ void scanBins(int pass) const {
    phase([&](const Slot& slot) {
      const PrefixSum sums = blockExclusiveSum(scratch_.bins[pass][slot.at()]);
      scratch_.bins[pass][slot.at()] = sums.before;
      if (threadIdx.x == 0) scratch_.groupStarts[pass][slot.group] = sums.total;
    });
    for (int cloud = blockIdx.x; cloud < clouds_.batch; cloud += gridDim.x) {
      int* starts = scratch_.groupStarts[pass] + (cloud * index_.groupsPerCloud);
      for (int first = 0, carried = 0; first < index_.groupsPerCloud; first += kThreads) {
        const int group = first + threadIdx.x;
        const PrefixSum sums = blockExclusiveSum(group < index_.groupsPerCloud ? starts[group] : 0);
        if (group < index_.groupsPerCloud) starts[group] = carried + sums.before;
        carried += sums.total;
      }
    }
    cooperative_groups::this_grid().sync();
  }

  __device__ int binStart(int pass, const Slot& slot, int bin) const {
    return scratch_.groupStarts[pass][(slot.base + bin) / kThreads] + scratch_.bins[pass][slot.base + bin];
  }

  __device__ void fillGroup(const Slot& slot, bool split) const {
    __shared__ Node buckets[kFanOut];
    float4 point = slot.isPoint() ? index_.points[slot.at()] : make_float4(0, 0, 0, __int_as_float(-1));
    if (split) point = splitGroup(point);
    index_.points[slot.at()] = point;
    const Node bucket = warpParent({boxOf(point), indexOf(point)});
    __syncthreads();
    if (laneId() == 0) buckets[warpId()] = bucket;
    __syncthreads();
    if (warpId() != 0) return;
    index_.buckets[(slot.group * kFanOut) + laneId()] = buckets[laneId()];
    const Node group = warpParent(buckets[laneId()]);
    if (laneId() == 0) index_.groups[slot.group] = group;
  }

  const Clouds& clouds_;
  const SpatialIndex& index_;
  const SpatialIndex::Scratch& scratch_;
};

__global__ void __launch_bounds__(kThreads)
    spatialIndexBuildKernel(Clouds clouds, SpatialIndex index, BuildOptions options) {
  int wanted = options.wanted == nullptr ? 1 : 0;
  for (int i = threadIdx.x; i < options.wantedCount; i += kThreads) wanted |= options.wanted[i];
  wanted = __syncthreads_or(wanted);
  if (blockIdx.x == 0 && threadIdx.x == 0) *index.built = wanted;
  if (wanted == 0) return;
  const Builder builder(clouds, index);
  builder.sort();
  builder.makeNodes(options.split);
}

}  // namespace

void SpatialIndex::allocate(WorkspaceAllocator& allocator, const Clouds& clouds) {
  groupsPerCloud = divideUp(clouds.count, kGroupPoints);
  regionsPerCloud = divideUp(groupsPerCloud, kFanOut);
  const std::size_t groupCount = static_cast<std::size_t>(clouds.batch) * groupsPerCloud;
  const std::size_t slots = groupCount * kGroupPoints;
  points = allocator.take<float4>(slots);
  buckets = allocator.take<Node>(groupCount * kFanOut);
  groups = allocator.take<Node>(groupCount);
  regions = allocator.take<Node>(clouds.batch * regionsPerCloud);
  built = allocator.take<int>(1);
  scratch = {allocator.take<Cube>(clouds.batch),
             allocator.take<unsigned>(slots),
             allocator.take<int>(slots),
             {allocator.take<int>(slots), allocator.take<int>(slots)},
             {allocator.take<int>(groupCount), allocator.take<int>(groupCount)}};
}

KsStatus SpatialIndex::build(const Clouds& clouds, const BuildOptions& options, cudaStream_t stream) const {
  int resident = 0;
  KS_TRY(residentBlocks(spatialIndexBuildKernel, kThreads, &resident));
  return launchCooperative(spatialIndexBuildKernel, std::min(resident, clouds.batch * groupsPerCloud),
                           kThreads, stream, clouds, *this, options);
}

}  // namespace ks
