#include "kernels/ops/ms_deform_attn/exact_samples.h"

#include <algorithm>
#include <cmath>

#include "kernels/core/precision.h"
#include "kernels/core/views.h"

namespace ks::ms_deform_attn {
namespace {

// A logit further than this below its row's largest has a weight of zero in float32.
constexpr double kLargestGap = 104;
// A kernel may flush a weight under 2^-126 to zero. That is less than one rounding of a weight of this size.
constexpr double kNegligibleWeight = 0x1p-100;

const float* floatsOf(const Array& port, Array& copy) {
  return port.dtype() == DType::Float32 ? port.data<float>() : (copy = widened(port)).data<float>();
}

// The drift from rounding an offset's step, their product and its sum with the reference. A sample that is
// outside the level in any case has none that matters.
double extraDrift(double location, double displacement, int size) {
  const double extra = kEpsilon * (2 * std::abs(displacement) * size + size + 1);
  const double distance = (std::abs(location - 0.5) - 0.5) * size;
  return std::isfinite(extra) && distance <= 1 + extra + driftAlong(size) ? extra : 0;
}

}  // namespace

ExactSamples::ExactSamples(std::span<const Array> ports)
    : Layout(viewsOf(ports).data()),
      positions_(floatsOf(ports[ports.size() - 2], widePositions_)),
      scores_(floatsOf(ports.back(), wideScores_)) {
  if (ports.size() == 4) return;
  references_ = ports[2].data<float>();
  coordinates_ = static_cast<int>(ports[2].dim(3));
  softmaxes_.resize(rows());
#pragma omp parallel for
  for (int row = 0; row < rows(); ++row) {
    const std::span logits(scores_ + row * rowSamples(), rowSamples());
    RowSoftmax softmax{std::ranges::max(logits), 0};
    for (const float logit : logits) softmax.sum += std::exp(logit - softmax.largest);
    softmaxes_[row] = softmax;
  }
}

// An exponential is off by 2 ulp, and by more as its argument grows. A softmax in one pass may also rescale
// its sum once for each logit.
ExactSample ExactSamples::at(int sample, LevelSpan level) const {
  const double x = positions_[2 * sample];
  const double y = positions_[2 * sample + 1];
  const double score = scores_[sample];
  if (references_ == nullptr) return {x, y, score, std::abs(score)};
  const int row = sample / rowSamples();
  const float* reference = references_ + (row / heads * levels + sample / points % levels) * coordinates_;
  const double stepU = coordinates_ == 2 ? 1.0 / level.width : 0.5 * reference[2] / points;
  const double stepV = coordinates_ == 2 ? 1.0 / level.height : 0.5 * reference[3] / points;
  const double u = reference[0] + x * stepU;
  const double v = reference[1] + y * stepV;
  const double gap = softmaxes_[row].largest - score;
  const double weight = std::exp(-gap) / softmaxes_[row].sum;
  return {.u = u,
          .v = v,
          .weight = weight,
          .magnitude = weight + kNegligibleWeight,
          .weightError = kEpsilon * (16 + 3.0 * rowSamples() + 2 * std::fmin(gap, kLargestGap)),
          .extraX = extraDrift(u, x * stepU, level.width),
          .extraY = extraDrift(v, y * stepV, level.height),
          .stepU = stepU,
          .stepV = stepV};
}

}  // namespace ks::ms_deform_attn
