// Outputs that are accumulated with atomics: zero the float32 sums, add to them, and convert them to the
// output's type. On sm_90 and later the kernel that adds is a programmatic dependent launch, so it loads its
// inputs while the sums are still being zeroed.
#pragma once

#include "kernels/common/dense/elements.cuh"

namespace ks {

KsStatus zeroSums(float* sums, int count, cudaStream_t stream);

/// Lets the next kernel on the stream start, if that is a programmatic dependent launch.
__device__ inline void triggerDependentLaunch() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/// Waits until the sums have been zeroed. Every thread of a kernel started by `launchProgrammaticDependent`
/// must call this before it touches the sums.
__device__ inline void gridDependencySync() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

/// Launches `kernel` with programmatic stream serialisation, which lets it start before the preceding kernel
/// has finished. The preceding work on the stream must be `zeroSums`, or another such launch.
template <class... Parameters>
KsStatus launchProgrammaticDependent(void (*kernel)(Parameters...), LaunchShape shape, cudaStream_t stream,
                                     Parameters... parameters) {
  // The kernel's PTX version decides, not the GPU's. Code compiled for an older architecture has no
  // cudaGridDependencySynchronize, and would race with the zeroing on a newer GPU.
  cudaFuncAttributes compiled;
  KS_TRY(status(cudaFuncGetAttributes(&compiled, kernel)));
  cudaLaunchAttribute attribute{cudaLaunchAttributeProgrammaticStreamSerialization};
  attribute.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{dim3(shape.blocks), dim3(shape.threads),
                                  shape.sharedBytes,  stream,
                                  &attribute,         compiled.ptxVersion >= 90 ? 1U : 0U};
  return status(cudaLaunchKernelEx(&config, kernel, parameters...));
}

/// Rounds the float32 sums to the output's type, with one thread for each vector.
/// @tparam Width The number of elements in one vector access: 4 if the tensors are aligned for it, or else 1.
/// @tparam T The output's element type: Half or BFloat16.
template <int Width, class T>
__global__ void convertSumsKernel(const float* sums, T* output, int vectors) {
  const int vector = (blockIdx.x * kElementThreads) + threadIdx.x;
  if (vector < vectors) storeNarrowed(output + (vector * Width), loadWidened<Width>(sums + (vector * Width)));
}

/// Zeroes `count` float32 sums, calls add(sums) to queue the kernels that accumulate into them, and leaves
/// the result in `output`. A 16-bit output is accumulated in the workspace, whose alignment `sumsFor` checks.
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
