// A product and a mean for each disparity, as stereo networks write it, and what autograd makes of that.
#include <ATen/ops/zeros_like.h>

#include <algorithm>

#include "kernels/libtorch/dense.h"
#include "kernels/ops/correlation/launchers.h"
#include "kernels/ops/correlation/norms.h"

namespace ks {
namespace {

// [B,G,C/G,H,W] float32
at::Tensor inGroups(const KsTensor& features, const at::Tensor& volume) {
  return toTorch(features).to(at::kFloat).unflatten(1, {volume.size(1), -1});
}

at::Tensor normsOf(const at::Tensor& features) { return features.square().sum(2, true).sqrt(); }

// The factors of the products: for the normalised correlation, unit vectors.
template <bool Normalized>
at::Tensor factorsOf(const KsTensor& features, const at::Tensor& volume) {
  const at::Tensor grouped = inGroups(features, volume);
  return Normalized ? grouped.div(normsOf(grouped).clamp_min(correlation::kMinNorm)) : grouped;
}

// The gradient of the features, from that of their unit vectors.
at::Tensor throughNorms(const at::Tensor& features, const at::Tensor& units, const at::Tensor& gradient) {
  const at::Tensor norms = normsOf(features);
  const at::Tensor along = units.mul(gradient).sum(2, true).masked_fill(norms.lt(correlation::kMinNorm), 0);
  return gradient.sub(units.mul(along)).div(norms.clamp_min(correlation::kMinNorm));
}

template <bool Normalized>
void correlate(const KsCall& call) {
  const at::Tensor volume = toTorch(call.outputs[0]);
  const at::Tensor left = factorsOf<Normalized>(call.inputs[0], volume);
  const at::Tensor right = factorsOf<Normalized>(call.inputs[1], volume);
  const auto width = volume.size(4);
  volume.zero_();
  for (std::int64_t d = 0; d < std::min(volume.size(2), width); ++d) {
    const at::Tensor products = left.slice(4, d).mul(right.slice(4, 0, width - d));
    volume.select(2, d).slice(3, d).copy_(Normalized ? products.sum(2) : products.mean(2));
  }
}

template <bool Normalized>
void correlationBackward(const KsCall& call) {
  const at::Tensor gradient = toTorch(call.inputs[0]).to(at::kFloat);
  const at::Tensor left = factorsOf<Normalized>(call.inputs[1], gradient);
  const at::Tensor right = factorsOf<Normalized>(call.inputs[2], gradient);
  at::Tensor leftSums = at::zeros_like(left);
  at::Tensor rightSums = at::zeros_like(right);
  const auto width = gradient.size(4);
  const double scale = Normalized ? 1 : 1 / static_cast<double>(left.size(2));
  for (std::int64_t d = 0; d < std::min(gradient.size(2), width); ++d) {
    const at::Tensor part = gradient.narrow(2, d, 1).slice(4, d);
    leftSums.slice(4, d).addcmul_(part, right.slice(4, 0, width - d), scale);
    rightSums.slice(4, 0, width - d).addcmul_(part, left.slice(4, d), scale);
  }
  if constexpr (Normalized) {
    leftSums = throughNorms(inGroups(call.inputs[1], gradient), left, leftSums);
    rightSums = throughNorms(inGroups(call.inputs[2], gradient), right, rightSums);
  }
  toTorch(call.outputs[0]).copy_(leftSums.flatten(1, 2));
  toTorch(call.outputs[1]).copy_(rightSums.flatten(1, 2));
}

}  // namespace

const KsKernel correlation::kReferenceKernel = referenceKernel<correlate<false>>();
const KsKernel correlation_backward::kReferenceKernel = referenceKernel<correlationBackward<false>>();
const KsKernel normalized_correlation::kReferenceKernel = referenceKernel<correlate<true>>();
const KsKernel normalized_correlation_backward::kReferenceKernel =
    referenceKernel<correlationBackward<true>>();

}  // namespace ks
