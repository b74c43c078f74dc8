// What autograd does for a gather, with float32 sums.
#include "kernels/common/scatter/launchers.h"
#include "kernels/libtorch/points.h"

namespace ks::scatter {
namespace {

void addRows(const KsCall& call, const Entries& args) {
  at::Tensor terms = toTorch(call.inputs[0]);
  terms = args.weights != nullptr ? terms.unsqueeze(2).mul(toTorch(call.inputs[2]).unsqueeze(3))
                                  : terms.to(at::kFloat);
  const at::Tensor sums = terms.new_zeros({args.targets() + 1, args.channels});
  sums.index_add_(0, flatRows(toTorch(call.inputs[1]), args.count).to(at::kLong), terms.flatten(0, 2));
  toTorch(call.outputs[0]).flatten(0, 1).copy_(sums.narrow(0, 0, args.targets()));
}

void addToPlanes(const KsCall& call, const Entries& args) {
  at::Tensor terms = toTorch(call.inputs[0]);
  terms = args.weights != nullptr ? terms.unsqueeze(3).mul(toTorch(call.inputs[2]).unsqueeze(1))
                                  : terms.to(at::kFloat);
  const at::Tensor sums = terms.new_zeros({args.batch, args.channels, args.count + 1});
  sums.scatter_add_(2, planeIndices(toTorch(call.inputs[1]), args.channels, args.count), terms.flatten(2));
  toTorch(call.outputs[0]).copy_(sums.narrow(2, 0, args.count));
}

template <Layout Which>
KsStatus launch(const KsCall* call) {
  Entries args{};
  KS_TRY(unpack(*call, Which, &args));
  return runWithTorch(*call, [&] { (Which == Layout::ChannelsFirst ? addToPlanes : addRows)(*call, args); });
}

}  // namespace

const KsKernel kReferenceKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch<Layout::ChannelsLast>};
const KsKernel channels_first::kReferenceKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr,
                                                launch<Layout::ChannelsFirst>};

}  // namespace ks::scatter
