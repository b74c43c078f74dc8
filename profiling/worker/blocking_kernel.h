#pragma once

#include <cuda_runtime_api.h>

namespace ks {

/// In mapped host memory, where both sides see it at once.
struct BlockingFlags {
  volatile int released;
  volatile int timedOut;
};

/// Queues a kernel that spins until the host sets `released`, or gives up after `timeoutMs`.
cudaError_t launchBlockingKernel(BlockingFlags* flags, int timeoutMs, cudaStream_t stream);

cudaError_t launchNothing(cudaStream_t stream);

/// Fails if this build has no code for the current GPU.
cudaError_t probeKernelImage();

}  // namespace ks
