// The kernels are in correlation_backward's folder.
#include "kernels/ops/correlation_backward/op.h"

#include <algorithm>
#include <cmath>

#include "kernels/harness/variants.h"
#include "kernels/ops/correlation/exact.h"
#include "kernels/ops/correlation/launchers.h"
#include "kernels/ops/correlation/norms.h"
#include "kernels/ops/normalized_correlation/op.h"

namespace ks::normalized_correlation_backward {
namespace {

using correlation::kMinNorm;
using normalized_correlation::normError;
using normalized_correlation::UnitVectors;

// Turns the gradient of the unit vectors into that of the features, and its tolerances likewise.
void project(const UnitVectors& view, Exact& gradient) {
  auto* values = gradient.values.data<double>();
  auto* tolerances = gradient.tolerances.data<float>();
  const auto* units = view.units.data<double>();
#pragma omp parallel for
  for (std::int64_t pixel = 0; pixel < view.norms.size(); ++pixel) {
    const double norm = view.norms.data<double>()[pixel];
    const auto first = view.firstOf(pixel);
    const auto end = first + view.channels * view.area;
    double along = 0;
    double alongError = 0;
    for (auto i = first; i < end && !(norm < kMinNorm); i += view.area) {
      along += units[i] * values[i];
      alongError += std::abs(units[i]) * tolerances[i];
    }
    // The gradient jumps where the clamp begins, and rounding decides on which side of that a norm lies.
    const bool isAtTheClamp = std::abs(norm / kMinNorm - 1) < normError(view.channels);
    const double divisor = std::max(norm, kMinNorm);
    for (auto i = first; i < end; i += view.area) {
      values[i] = (values[i] - units[i] * along) / divisor;
      tolerances[i] = isAtTheClamp
                          ? INFINITY
                          : static_cast<float>((tolerances[i] + std::abs(units[i]) * alongError) / divisor);
    }
  }
}

class NormalizedBackwardOp : public correlation_backward::FeatureGradientsOp {
 public:
  NormalizedBackwardOp() : FeatureGradientsOp(normalized_correlation::makeOp()) {}

  std::vector<TestCase> edgeCases() const override {
    auto cases = FeatureGradientsOp::edgeCases();
    cases.push_back(knownCase(
        "three_pixels", {2, 0, 4, 0, 0, 8},
        {{0.75, 0, 1, -0.25, 0, 0, -0.25, 0, 1, -0.25, 0, 1}, {0, 1, 0, 0.5, 3, 0, 0.5, 1, 0, 0.5, 1, 0}}));
    return cases;
  }

 protected:
  std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const override {
    const UnitVectors left(inputs[1], inputs[0].dim(1));
    const UnitVectors right(inputs[2], inputs[0].dim(1));
    // The longest chain of roundings has the sum over the disparities, the dot product over the channels, the
    // other view's norm, and the pixel's own three times.
    const double relative =
        sumError(inputs[0].dim(2)) + sumError(left.channels) + (4 * normError(left.channels));
    auto answer =
        correlation::exactGradients<double>(problem, inputs[0], left.units, right.units, 1, relative);
    project(left, answer[0]);
    project(right, answer[1]);
    return answer;
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<NormalizedBackwardOp>();
  op->kernels = KS_VARIANTS_OF(normalized_correlation_backward);
  return op;
}

}  // namespace ks::normalized_correlation_backward
