#include "kernels/bindings/tuned_table.h"

const KsKernel* ks::bind::cudaKernel([[maybe_unused]] std::string_view op) {
#ifdef KS_WITH_CUDA
  KS_RETURN_TUNED(op, kCudaKernel);
#endif
  return nullptr;
}
