#include "kernels/bindings/tuned_table.h"

const KsKernel* ks::bind::cpuKernel(std::string_view op) {
  KS_RETURN_TUNED(op, kCpuKernel);
  return nullptr;
}
