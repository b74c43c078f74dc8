// Zeroes float32 accumulators with a grid-stride loop. Unlike cudaMemsetAsync, a kernel can trigger a
// programmatic dependent launch, so the kernel that accumulates overlaps this one (see sums.cuh).
//
//   block   every gridDim.x-th run of 128 vectors
//   warp    32 consecutive vectors of each run, so its stores are coalesced
//   lane    one vector of Width floats
//
// Alignment: zeroSums chooses Width = 4 only if the address is 16-byte aligned and 4 divides the count.
#include <algorithm>

#include "kernels/common/dense/sums.cuh"

namespace ks {
namespace {

// One block of 16-byte stores on each SM saturates the memory bandwidth, and leaves most of the SM free for
// the dependent kernel.
constexpr int kThreads = 128;

// The stores use the default cache policy. Streaming stores are about a tenth faster on a warm cache, but a
// sixth slower on a cold one.
// @tparam Width The number of elements in one vector access: 4 if the tensors are aligned for it, or else 1.
template <int Width>
__global__ void __launch_bounds__(kThreads) zeroSumsKernel(Vector<Width>* sums, std::size_t count) {
  triggerDependentLaunch();
  const unsigned stride = gridDim.x * kThreads;
#pragma unroll 4
  for (std::size_t i = (blockIdx.x * kThreads) + threadIdx.x; i < count; i += stride) sums[i] = {};
}

template <int Width>
KsStatus launchZeroSums(float* sums, std::size_t count, cudaStream_t stream) {
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  const int blocks =
      std::min<std::size_t>((limits.smCount * 4) / Width, divideUp<std::size_t>(count / Width, kThreads));
  zeroSumsKernel<<<blocks, kThreads, 0, stream>>>(reinterpret_cast<Vector<Width>*>(sums), count / Width);
  return launchStatus();
}

}  // namespace

KsStatus zeroSums(float* sums, std::size_t count, cudaStream_t stream) {
  return canVectorise<4>(count, sums) ? launchZeroSums<4>(sums, count, stream)
                                      : launchZeroSums<1>(sums, count, stream);
}

}  // namespace ks
