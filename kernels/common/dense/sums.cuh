// Outputs that are summed by atomics. From sm_90 on, the kernel that adds starts while they are being
// cleared.
#pragma once

#include "kernels/common/dense/elements.cuh"

namespace ks {

KsStatus zeroSums(float* sums, int count, cudaStream_t stream);

/// Every thread of a kernel that `launchBesideClearing` started calls this, and before it touches the sums.
__device__ inline void gridDependencySync() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

/// For the launch that directly follows `clearSums`.
template <class... Parameters>
KsStatus launchProgrammaticDependent(void (*kernel)(Parameters...), LaunchShape shape, cudaStream_t stream,
                                     Parameters... parameters) {
  // It is the code that must be Hopper's, since older code on a newer card does not wait.
  cudaFuncAttributes compiled;
  KS_TRY(status(cudaFuncGetAttributes(&compiled, kernel)));
  cudaLaunchAttribute attribute{cudaLaunchAttributeProgrammaticStreamSerialization};
  attribute.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{dim3(shape.blocks), dim3(shape.threads),
                                  shape.sharedBytes,  stream,
                                  &attribute,         compiled.ptxVersion >= 90 ? 1U : 0U};
  return status(cudaLaunchKernelEx(&config, kernel, parameters...));
}

template <int Width, class T>
__global__ void convertSumsKernel(const float* sums, T* output, int vectors) {
  const int vector = blockIdx.x * kElementThreads + threadIdx.x;
  if (vector < vectors) storeNarrowed(output + vector * Width, loadWidened<Width>(sums + vector * Width));
}

/// Clears `count` float32 sums, calls add(sums) to queue work that adds to them, and leaves them in `output`.
template <class T, class Add>
KsStatus sumInto(T* output, int count, const KsCall& call, Add add) {
  const cudaStream_t stream = streamOf(call);
  float* sums = nullptr;
  KS_TRY(sumsFor(output, count, call, &sums));
  KS_TRY(zeroSums(sums, count, stream));
  KS_TRY(add(sums));
  if constexpr (!kIsFloat<T>) {
    if (canVectorise<4>(count, output)) {
      convertSumsKernel<4>
          <<<divideUp(count / 4, kElementThreads), kElementThreads, 0, stream>>>(sums, output, count / 4);
    } else {
      convertSumsKernel<1>
          <<<divideUp(count, kElementThreads), kElementThreads, 0, stream>>>(sums, output, count);
    }
  }
  return launchStatus();
}

}  // namespace ks
