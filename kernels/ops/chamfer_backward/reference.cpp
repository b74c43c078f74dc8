#include "kernels/libtorch/points.h"
#include "kernels/ops/chamfer_backward/launchers.h"

namespace ks::chamfer_backward {
namespace {

// Adds the terms of input `side`, which is 0 for the points and 1 for the targets, to both gradients.
void addTerms(const KsCall& call, int side) {
  const at::Tensor other = toTorch(call.inputs[3 - side]);
  const at::Tensor given = toTorch(call.inputs[4 + side]).to(at::kLong).unsqueeze(2);
  const at::Tensor clamped = given.clamp(0, other.size(1) - 1);
  const at::Tensor matches = clamped.expand({-1, -1, 3});
  const at::Tensor terms = toTorch(call.inputs[2 + side])
                               .sub(other.gather(1, matches))
                               .mul_(toTorch(call.inputs[side]).mul(2).unsqueeze(2))
                               .masked_fill_(clamped.ne(given), 0);
  toTorch(call.outputs[side]).add_(terms);
  toTorch(call.outputs[1 - side]).scatter_add_(1, matches, terms.neg());
}

KsStatus launch(const KsCall* call) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  return runWithTorch(*call, [&] {
    for (const int side : {0, 1}) toTorch(call->outputs[side]).zero_();
    for (const int side : {0, 1}) addTerms(*call, side);
  });
}

}  // namespace

const KsKernel kReferenceKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::chamfer_backward
