// What autograd does for a gather.
#include "kernels/common/scatter/launchers.h"
#include "kernels/libtorch/points.h"

namespace ks::scatter {
namespace {

void addRows(const KsCall& call, const Args& args) {
  at::Tensor terms = toTorch(call.inputs[0]);
  if (args.weights != nullptr) terms = terms.unsqueeze(2).mul(toTorch(call.inputs[2]).unsqueeze(3));
  const at::Tensor sums = terms.new_zeros({args.targets() + 1, args.channels});
  sums.index_add_(0, flatRows(toTorch(call.inputs[1]), args.count).to(at::kLong), terms.flatten(0, 2));
  toTorch(call.outputs[0]).flatten(0, 1).copy_(sums.narrow(0, 0, args.targets()));
}

KsStatus launch(const KsCall* call) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  return runWithTorch(*call, [&] { addRows(*call, args); });
}

}  // namespace

const KsKernel kReferenceKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::scatter
