#include "profiling/worker/blocking_kernel.h"

namespace ks {
namespace {

__device__ unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void spin(BlockingFlags* flags, unsigned long long timeoutNs) {
  const unsigned long long start = nanoseconds();
  while (flags->released == 0) {
    if (nanoseconds() - start > timeoutNs) {
      flags->timedOut = 1;
      return;
    }
  }
}

__global__ void nothing() {}

}  // namespace

cudaError_t launchNothing(cudaStream_t stream) {
  nothing<<<1, 1, 0, stream>>>();
  return cudaGetLastError();
}

cudaError_t launchBlockingKernel(BlockingFlags* flags, int timeoutMs, cudaStream_t stream) {
  flags->released = 0;
  flags->timedOut = 0;
  spin<<<1, 1, 0, stream>>>(flags, timeoutMs * 1'000'000ULL);
  return cudaGetLastError();
}

cudaError_t probeKernelImage() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, spin);
}

}  // namespace ks
