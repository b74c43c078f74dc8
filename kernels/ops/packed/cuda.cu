// The steps of the packed launchers on the GPU: one cooperative kernel that makes the tables (tables.h), and
// two that compact a table of neighbours to an edge list. The first of those counts the edges, and the second
// adds up the counts and writes each edge to its place.
//
//           packedTablesKernel                             packedEdgeCountKernel, packedEdgeStoreKernel
//   block   a stride of the rows; block 0 also the sums    8 consecutive spans of the table
//   warp    32 consecutive rows                            one span, 32 consecutive slots at a time
//   lane    one row, and one cloud                         one slot
//
// Alignment: all accesses are scalar.
#include <cooperative_groups.h>

#include "kernels/common/block_scan.cuh"
#include "kernels/ops/packed/calls.h"

namespace ks::packed {
namespace {

constexpr int kTableThreads = kBlockScanThreads;
constexpr int kEdgeThreads = kEdgeWarps * kWarp;

// Combines the values of the block's threads with an atomic function of shared memory.
template <class Combine>
__device__ unsigned combineInBlock(unsigned value, Combine combine) {
  __shared__ unsigned result;
  __syncthreads();
  if (threadIdx.x == 0) result = 0;
  __syncthreads();
  if (value != 0) combine(&result, value);
  __syncthreads();
  return result;
}

__device__ unsigned blockOr(unsigned bits) {
  return combineInBlock(bits, [](unsigned* result, unsigned value) { atomicOr(result, value); });
}

// Divides the samples among the clouds, and writes the summary. One block calls it.
__device__ void divideSamples(const Tables& tables) {
  const Division& points = tables.points;
  unsigned longest = 0;
  blockFindStarts(points.clouds, tables.sampling.starts, [&](int b) {
    longest = max(longest, points.starts[b + 1] - points.starts[b]);
    return tables.sampling.samplesOf(points, b);
  });
  const int total = tables.sampling.starts[points.clouds];
  longest = combineInBlock(longest, [](unsigned* result, unsigned value) { atomicMax(result, value); });
  const unsigned faults = tables.faultsOfSampling(longest, total);
  for (int i = threadIdx.x; faults != 0 && i <= points.clouds; i += kTableThreads) tables.fillAt(i, faults);
  if (threadIdx.x == 0) tables.summarise(faults, longest, total);
}

__global__ void __launch_bounds__(kTableThreads) packedTablesKernel(Tables tables) {
  const auto grid = cooperative_groups::this_grid();
  const int first = (blockIdx.x * kTableThreads) + threadIdx.x;
  const int stride = gridDim.x * kTableThreads;
  unsigned faults = 0;
  for (int i = first; i < tables.steps(); i += stride) faults |= tables.faultsAt(i);
  faults = blockOr(faults);
  if (gridDim.x > 1) {
    if (threadIdx.x == 0) tables.blockFaults[blockIdx.x] = faults;
    grid.sync();
    faults = blockOr(threadIdx.x < gridDim.x ? tables.blockFaults[threadIdx.x] : 0);
  }
  for (int i = first; i < tables.steps(); i += stride) tables.fillAt(i, faults);
  if (faults != 0 || tables.sampling.starts == nullptr) {
    if (first == 0) tables.summarise(faults, 0, 0);
    return;
  }
  grid.sync();
  if (blockIdx.x == 0) divideSamples(tables);
}

// Calls visit(slot, ballot of the lanes whose slots are edges) for this warp's span, with the whole warp.
template <class Visit>
__device__ void forEachSlotOfWarp(const Edges& edges, int span, Visit visit) {
  const int first = ((blockIdx.x * kEdgeWarps) + warpId()) * span;
  const int end = min(first + span, edges.slots());
  for (int base = first; base < end; base += kWarp) {
    const int slot = base + laneId();
    visit(slot, __ballot_sync(kAllLanes, slot < end && edges.keeps(slot)));
  }
}

__global__ void __launch_bounds__(kEdgeThreads) packedEdgeCountKernel(Edges edges, int span) {
  int count = 0;
  forEachSlotOfWarp(edges, span, [&](int /*slot*/, unsigned kept) { count += __popc(kept); });
  if (laneId() == 0) edges.warpTotals[(blockIdx.x * kEdgeWarps) + warpId()] = count;
  const unsigned total = combineInBlock(laneId() == 0 ? count : 0,
                                        [](unsigned* result, unsigned value) { atomicAdd(result, value); });
  if (threadIdx.x == 0) edges.blockTotals[blockIdx.x] = total;
}

__global__ void __launch_bounds__(kEdgeThreads) packedEdgeStoreKernel(Edges edges, int span) {
  int edge = laneId() < warpId() ? edges.warpTotals[(blockIdx.x * kEdgeWarps) + laneId()] : 0;
  int total = 0;
#pragma unroll 4
  for (int block = laneId(); block < gridDim.x; block += kWarp) {
    const int count = edges.blockTotals[block];
    total += count;
    edge += block < blockIdx.x ? count : 0;
  }
  edge = warpSum(edge);
  total = warpSum(total);
  if (blockIdx.x == 0 && threadIdx.x == 0) edges.summary[kTotal] = total;
  forEachSlotOfWarp(edges, span, [&](int slot, unsigned kept) {
    if (((kept >> laneId()) & 1) != 0) edges.store(slot, edge + lanesBefore(kept), total);
    edge += __popc(kept);
  });
}

struct Gpu {
  static constexpr int kType = KS_DEVICE_CUDA;

  static KsStatus fill(const Tables& tables, const KsCall& call) {
    const int wanted = std::min(divideUp(tables.steps(), kTableThreads), kMaxTableBlocks);
    return withResidentBlocks(packedTablesKernel, kTableThreads, [&](int resident) {
      return launchCooperative(packedTablesKernel, std::min(wanted, resident), kTableThreads, streamOf(call),
                               tables);
    });
  }

  static KsStatus workspaceSize(const fps::Args& args, std::size_t* bytes) {
    return fps::sampleWorkspaceSize(args, bytes);
  }
  static KsStatus run(const fps::Args& args, const KsCall& call) { return fps::sample(args, call); }
  template <class Args>
  static KsStatus workspaceSize(const Args& args, std::size_t* bytes) {
    return searchWorkspaceSize(args, bytes);
  }
  template <class Args>
  static KsStatus run(const Args& args, const KsCall& call) {
    return search(args, call);
  }

  static KsStatus compact(const Edges& edges, const KsCall& call) {
    const int span = kWarp * divideUp(edges.slots(), kMaxEdgeBlocks * kEdgeThreads);
    const int blocks = divideUp(edges.slots(), span * kEdgeWarps);
    packedEdgeCountKernel<<<blocks, kEdgeThreads, 0, streamOf(call)>>>(edges, span);
    packedEdgeStoreKernel<<<blocks, kEdgeThreads, 0, streamOf(call)>>>(edges, span);
    return launchStatus();
  }
};

}  // namespace
}  // namespace ks::packed

namespace ks {

using packed::Gpu;
using packed::launcherOf;
using packed::Steps;

const KsKernel packed_sizes::kCudaKernel = launcherOf<Gpu, &Steps<Gpu>::sizes>();
const KsKernel packed_fps::kCudaKernel = launcherOf<Gpu, &Steps<Gpu>::fps>();
const KsKernel packed_ball_query::kCudaKernel = launcherOf<Gpu, &Steps<Gpu>::ballQuery>();
const KsKernel packed_knn::kCudaKernel = launcherOf<Gpu, &Steps<Gpu>::knn>();
const KsKernel packed_edges::kCudaKernel = launcherOf<Gpu, &Steps<Gpu>::edges>();

}  // namespace ks
