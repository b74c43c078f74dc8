#pragma once

#include "kernels/common/device.cuh"

namespace ks {

constexpr int kBlockScanThreads = kWarp * kWarp;

struct PrefixSum {
  int before, total;
};

/// An exclusive prefix sum over a block of kBlockScanThreads threads, together with the block's total.
__device__ inline PrefixSum blockExclusiveSum(int value) {
  __shared__ int warpTotals[kWarp];
  const int running = warpInclusiveSum(value);
  __syncthreads();
  if (laneId() == kWarp - 1) warpTotals[warpId()] = running;
  __syncthreads();
  const int warps = warpInclusiveSum(warpTotals[laneId()]);
  return {__shfl_sync(kAllLanes, warps, warpId()) - warpTotals[warpId()] + running - value,
          __shfl_sync(kAllLanes, warps, kWarp - 1)};
}

/// Sets starts[i], for i from 0 to `count`, to the sum of sizeOf(j) for all j < i. The whole block must call
/// it, and can read the result afterwards.
template <class SizeOf>
__device__ void blockFindStarts(int count, int* starts, SizeOf sizeOf) {
  for (int base = 0, carried = 0; base <= count; base += kBlockScanThreads) {
    const int i = base + threadIdx.x;
    const PrefixSum sums = blockExclusiveSum(i < count ? sizeOf(i) : 0);
    if (i <= count) starts[i] = carried + sums.before;
    carried += sums.total;
  }
  __syncthreads();
}

}  // namespace ks
