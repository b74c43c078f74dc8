// `gather` along the points, and for interpolation a weighted sum of what it returns.
#include <ATen/ops/cat.h>
#include <ATen/ops/gather.h>

#include "kernels/common/channels_first/launchers.h"
#include "kernels/libtorch/points.h"

namespace ks::channels_first {
namespace {

void gatherPlanes(const KsCall& call) {
  const at::Tensor features = toTorch(call.inputs[0]);
  const at::Tensor points = planeIndices(toTorch(call.inputs[1]), features.size(1), features.size(2));
  const at::Tensor padded =
      at::cat({features, features.new_zeros({features.size(0), features.size(1), 1})}, 2);
  at::Tensor result = toTorch(call.outputs[0]).flatten(2);
  if (call.input_count == 2) {
    at::gather_out(result, padded, 2, points);
    return;
  }
  const at::Tensor terms =
      padded.gather(2, points).unflatten(2, {-1, 3}).mul(toTorch(call.inputs[2]).unsqueeze(1));
  result.copy_(terms.select(3, 0).add(terms.select(3, 1)).add_(terms.select(3, 2)));
}

KsStatus launch(const KsCall* call) {
  return withArgs(*call,
                  [&](const auto& /*args*/) { return runWithTorch(*call, [&] { gatherPlanes(*call); }); });
}

}  // namespace

const KsKernel kReferenceKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::channels_first
