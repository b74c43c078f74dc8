// A product and a mean for each disparity, as stereo networks write it, and what autograd makes of that.
#include <ATen/ops/zeros_like.h>

#include <algorithm>

#include "kernels/libtorch/dense.h"
#include "kernels/ops/correlation/launchers.h"

namespace ks {
namespace {

// [B,G,C/G,H,W] float32
at::Tensor inGroups(const KsTensor& features, const at::Tensor& volume) {
  return toTorch(features).to(at::kFloat).unflatten(1, {volume.size(1), -1});
}

void correlate(const KsCall& call) {
  const at::Tensor volume = toTorch(call.outputs[0]);
  const at::Tensor left = inGroups(call.inputs[0], volume);
  const at::Tensor right = inGroups(call.inputs[1], volume);
  const auto width = volume.size(4);
  volume.zero_();
  for (std::int64_t d = 0; d < std::min(volume.size(2), width); ++d)
    volume.select(2, d).slice(3, d).copy_(left.slice(4, d).mul(right.slice(4, 0, width - d)).mean(2));
}

void correlationBackward(const KsCall& call) {
  const at::Tensor gradient = toTorch(call.inputs[0]).to(at::kFloat);
  const at::Tensor left = inGroups(call.inputs[1], gradient);
  const at::Tensor right = inGroups(call.inputs[2], gradient);
  const at::Tensor leftSums = at::zeros_like(left);
  const at::Tensor rightSums = at::zeros_like(right);
  const auto width = gradient.size(4);
  const double scale = 1 / static_cast<double>(left.size(2));
  for (std::int64_t d = 0; d < std::min(gradient.size(2), width); ++d) {
    const at::Tensor part = gradient.narrow(2, d, 1).slice(4, d);
    leftSums.slice(4, d).addcmul_(part, right.slice(4, 0, width - d), scale);
    rightSums.slice(4, 0, width - d).addcmul_(part, left.slice(4, d), scale);
  }
  toTorch(call.outputs[0]).copy_(leftSums.flatten(1, 2));
  toTorch(call.outputs[1]).copy_(rightSums.flatten(1, 2));
}

}  // namespace

const KsKernel correlation::kReferenceKernel = referenceKernel<correlate>();
const KsKernel correlation_backward::kReferenceKernel = referenceKernel<correlationBackward>();

}  // namespace ks
