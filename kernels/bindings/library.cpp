#include "kernels/bindings/tuned.h"
#include "kernels/include/kernelscope_ops.h"

// NOLINTNEXTLINE(readability-identifier-naming): as the C header has it
const KsKernel* ks_find_kernel(const char* op, int32_t device_type) {
  if (op == nullptr) return nullptr;
  if (device_type == KS_DEVICE_CPU) return ks::bind::cpuKernel(op);
  return device_type == KS_DEVICE_CUDA ? ks::bind::cudaKernel(op) : nullptr;
}
