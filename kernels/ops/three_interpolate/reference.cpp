#include "kernels/libtorch/points.h"
#include "kernels/ops/three_interpolate/launchers.h"

namespace ks::three_interpolate {
namespace {

void interpolate(const KsCall& call) {
  const at::Tensor features = toTorch(call.inputs[kFeatures]);
  const at::Tensor indices = toTorch(call.outputs[kIndices]);
  const at::Tensor weights = toTorch(call.outputs[kWeights]);
  const auto sumOfThree = [](const at::Tensor& terms) {
    return terms.select(2, 0).add(terms.select(2, 1)).add_(terms.select(2, 2));
  };

  findNearest(call, indices, weights);
  // Through float64, since a CPU's vectorised float32 root may be off in the last bit.
  weights.copy_(weights.to(at::kDouble).sqrt_()).add_(kNearest).reciprocal_();
  weights.div_(sumOfThree(weights).clamp_min_(FLT_MIN).unsqueeze(2));

  const at::Tensor rows = features.new_empty({indices.size(0), indices.size(1), 3, features.size(2)});
  gatherRows(features, flatRows(indices, features.size(1)), rows);
  toTorch(call.outputs[kInterpolated]).copy_(sumOfThree(rows.to(at::kFloat).mul_(weights.unsqueeze(3))));
}

KsStatus launch(const KsCall* call) {
  return withArgs(*call,
                  [&](const auto& /*args*/) { return runWithTorch(*call, [&] { interpolate(*call); }); });
}

}  // namespace

const KsKernel kReferenceKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::three_interpolate
