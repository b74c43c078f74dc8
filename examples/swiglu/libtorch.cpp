// Step 2: the same lines in C++, registered as a torch op. It runs on either device, and working in place
// saves two of the three temporaries. Under the name reference.cpp, this file could be the op's reference.
#include <ATen/core/Tensor.h>
#include <ATen/ops/silu.h>
#include <torch/library.h>

namespace {

at::Tensor swiglu(const at::Tensor& gate, const at::Tensor& value, double beta) {
  at::Tensor gated = gate.mul(beta);
  return at::silu_(gated).mul_(value);
}

}  // namespace

TORCH_LIBRARY(example, library) {
  library.def("swiglu(Tensor gate, Tensor value, float beta) -> Tensor", swiglu);
}
