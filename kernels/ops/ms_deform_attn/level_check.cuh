// A launcher cannot read the levels without waiting for the GPU. So each pass has a kernel with one more
// block than its work needs, which checks them beside the others and adds nothing to their time.
#pragma once

#include "kernels/ops/ms_deform_attn/launchers.h"

// What `assert` calls. NDEBUG turns that macro off, and takes this declaration away.
extern "C" __host__ __device__ void __assert_fail(const char*, const char*, unsigned, const char*) noexcept;

namespace ks::ms_deform_attn {

constexpr int kValidationBlocks = 1;

/// True in the last block, which has nothing else to do. It fails a device-side assertion if the levels do
/// not fit the value.
__device__ inline bool validateLevelsInLastBlock(const Samples& args) {
  if (blockIdx.x + kValidationBlocks < gridDim.x) return false;
  if (const char* error = threadIdx.x == 0 ? levelsError(args) : nullptr)
    __assert_fail(error, "kernelscope", __LINE__, "ms_deform_attn");
  return true;
}

}  // namespace ks::ms_deform_attn
