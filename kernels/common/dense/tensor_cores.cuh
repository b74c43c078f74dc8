// The tensor cores of sm_80 and later, for 16-bit factors. split_tf32.cuh has float32 ones.
#pragma once

#include <type_traits>

#include "kernels/common/device.cuh"
#include "kernels/core/half.h"

namespace ks::tensor_cores {

/// Whether a kernel that needs sm_80's tensor cores can run. A newer GPU may be running the PTX of an older
/// one, in which the kernel is empty.
template <class Kernel>
KsStatus canRun(Kernel kernel, bool* can) {
  constexpr int kMinCapability = 80;
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  cudaFuncAttributes compiled{};
  KS_TRY(status(cudaFuncGetAttributes(&compiled, kernel)));
  *can = limits.capability >= kMinCapability && compiled.ptxVersion >= kMinCapability;
  return kOk;
}

/// sums += a * b, for one m16n8k16 tile. With row = lane / 4 and k = 2 * (lane % 4), each register of a
/// factor holds two elements that are adjacent in k:
///
///   a [16,16]     (row, k), (row + 8, k), (row, k + 8), (row + 8, k + 8)
///   b [16,8]      (k, row), (k + 8, row)
///   sums [16,8]   (row, k), (row, k + 1), (row + 8, k), (row + 8, k + 1)
///
/// @tparam T The factors' element type: Half or BFloat16.
template <class T>
__device__ __forceinline__ void multiplyAdd(float (&sums)[4], uint4 a, uint2 b) {
#if __CUDA_ARCH__ >= 800
#define KS_MMA(type)                                                         \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type                 \
      ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])           \
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y))
  if constexpr (std::is_same_v<T, Half>) {
    KS_MMA("f16");
  } else {
    KS_MMA("bf16");
  }
#undef KS_MMA
#endif
}

}  // namespace ks::tensor_cores
