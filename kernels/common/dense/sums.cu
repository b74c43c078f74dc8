#include <algorithm>

#include "kernels/common/dense/sums.cuh"

namespace ks {
namespace {

// On each multiprocessor. They fill the memory's bandwidth, and leave room for the kernel that follows.
constexpr int kThreads = 128;

// With plain stores: streaming ones gain a tenth when a call is repeated, and lose a sixth on a cold cache.
template <int Width>
__global__ void __launch_bounds__(kThreads) clearVectors(Vector<Width>* sums, int count) {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < count; i += gridDim.x * kThreads) sums[i] = {};
}

template <int Width>
KsStatus clear(float* sums, int count, cudaStream_t stream) {
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  const int blocks = std::min(limits.multiprocessors * 4 / Width, divideUp(count / Width, kThreads));
  clearVectors<<<blocks, kThreads, 0, stream>>>(reinterpret_cast<Vector<Width>*>(sums), count / Width);
  return launchStatus();
}

}  // namespace

KsStatus clearSums(float* sums, int count, cudaStream_t stream) {
  return holdsVectors<4>(count, sums) ? clear<4>(sums, count, stream) : clear<1>(sums, count, stream);
}

}  // namespace ks
