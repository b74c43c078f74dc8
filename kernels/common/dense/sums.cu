#include <algorithm>

#include "kernels/common/dense/sums.cuh"

namespace ks {
namespace {

// On each multiprocessor. They fill the memory's bandwidth, and leave room for the kernel that follows.
constexpr int kThreads = 128;

// With plain stores: streaming ones gain a tenth when a call is repeated, and lose a sixth on a cold cache.
template <int Width>
__global__ void __launch_bounds__(kThreads) zeroSumsKernel(Vector<Width>* sums, int count) {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < count; i += gridDim.x * kThreads) sums[i] = {};
}

template <int Width>
KsStatus launchZeroSums(float* sums, int count, cudaStream_t stream) {
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  const int blocks = std::min(limits.smCount * 4 / Width, divideUp(count / Width, kThreads));
  zeroSumsKernel<<<blocks, kThreads, 0, stream>>>(reinterpret_cast<Vector<Width>*>(sums), count / Width);
  return launchStatus();
}

}  // namespace

KsStatus zeroSums(float* sums, int count, cudaStream_t stream) {
  return canVectorise<4>(count, sums) ? launchZeroSums<4>(sums, count, stream)
                                      : launchZeroSums<1>(sums, count, stream);
}

}  // namespace ks
