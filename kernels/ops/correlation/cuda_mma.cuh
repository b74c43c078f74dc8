// What the tensor-core kernels share, forward and backward. Each `tryTensorCores` launches its kernel if the
// GPU and the tensors allow it, and sets `launched` accordingly.
#pragma once

#include "kernels/common/dense/tensor_cores.cuh"
#include "kernels/ops/correlation/launchers.h"

namespace ks::correlation {

__device__ inline unsigned sharedAddress(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// Starts a 16-byte copy from global to shared memory. If `exists` is false it reads nothing and writes
/// zeros.
__device__ inline void copyVectorAsync(void* to, const void* from, bool exists) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(sharedAddress(to)), "l"(from),
               "r"(exists ? 16 : 0));
#endif
}

/// @tparam T The element type: Half or BFloat16.
template <bool Normalized, class T>
KsStatus tryTensorCores(const Args<T>& args, cudaStream_t stream, bool* launched);

}  // namespace ks::correlation

namespace ks::correlation_backward {

template <bool Normalized>
KsStatus tryTensorCores(const KsCall& call, bool* launched);

}  // namespace ks::correlation_backward
