// Programmatic dependent launch, by which a kernel on sm_90 and later starts before the preceding one has
// finished. On earlier GPUs these are ordinary launches.
#pragma once

#include "kernels/common/device.cuh"

namespace ks {

/// Lets the next kernel on the stream start, if that is a programmatic dependent launch.
__device__ inline void triggerDependentLaunch() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/// Waits until the preceding kernel has finished. A thread of a kernel started by
/// `launchProgrammaticDependent` must call this before it touches what that one writes. At least one thread
/// must, so that they end in order.
__device__ inline void gridDependencySync() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

/// Launches `kernel` with programmatic stream serialisation, which lets it start before the preceding kernel
/// has finished. That one must be the same launcher's, since the inputs are read without waiting for it.
template <class... Parameters>
KsStatus launchProgrammaticDependent(void (*kernel)(Parameters...), LaunchShape shape, cudaStream_t stream,
                                     Parameters... parameters) {
  // The kernel's PTX version decides, not the GPU's. Code compiled for an older architecture has no
  // cudaGridDependencySynchronize, and would race with the preceding kernel on a newer GPU.
  cudaFuncAttributes compiled;
  KS_TRY(status(cudaFuncGetAttributes(&compiled, kernel)));
  cudaLaunchAttribute attribute{cudaLaunchAttributeProgrammaticStreamSerialization};
  attribute.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{dim3(shape.blocks), dim3(shape.threads),
                                  shape.sharedBytes,  stream,
                                  &attribute,         compiled.ptxVersion >= 90 ? 1U : 0U};
  return status(cudaLaunchKernelEx(&config, kernel, parameters...));
}

}  // namespace ks
