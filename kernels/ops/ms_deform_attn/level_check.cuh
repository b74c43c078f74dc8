// A launcher cannot read the levels' shapes without synchronising. So one kernel of each pass is launched
// with an extra block, which validates them while the other blocks work, and adds no latency.
#pragma once

#include "kernels/ops/ms_deform_attn/launchers.h"

// The function behind `assert`. Under NDEBUG, <cassert> neither calls nor declares it.
extern "C" __host__ __device__ void __assert_fail(const char*, const char*, unsigned, const char*) noexcept;

namespace ks::ms_deform_attn {

constexpr int kValidationBlocks = 1;

/// Returns true in the last block, which must then exit. That block fails a device-side assertion if the
/// levels do not fit in the value.
__device__ inline bool validateLevelsInLastBlock(const Layout& args) {
  if (blockIdx.x + kValidationBlocks < gridDim.x) return false;
  if (const char* error = threadIdx.x == 0 ? levelsError(args) : nullptr)
    __assert_fail(error, "kernelscope", __LINE__, "ms_deform_attn");
  return true;
}

}  // namespace ks::ms_deform_attn
