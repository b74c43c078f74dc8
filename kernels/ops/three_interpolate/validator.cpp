// A tie may be broken either way and still be right, so weights and features are validated against float64
// over the kernel's own neighbours.
#include <algorithm>
#include <cmath>

#include "kernels/core/precision.h"
#include "kernels/harness/error_tally.h"
#include "kernels/harness/points/row_validator.h"
#include "kernels/ops/three_interpolate/launchers.h"
#include "kernels/ops/three_interpolate/op.h"

namespace ks::three_interpolate {
namespace {

// A weight is rounded in its distance, root, reciprocal, sum and quotient, and then in the blend.
constexpr double kRounding = 24 * FLT_EPSILON;

struct ExactBlend {
  Array weights;
  Array features;
  std::vector<float> magnitudes;  ///< of the terms of each feature
  /// By query. Where a squared distance overflows float32, a kernel may or may not have overflowed too.
  std::vector<bool> overflows{};
};

ExactBlend blendInFloat64(const Problem& problem, const Outputs& outputs) {
  const auto known = asPoints(problem.inputs[kKnown]);
  const auto queries = asPoints(problem.inputs[kQueries]);
  const Array wide = widened(problem.inputs[kFeatures]);
  const auto features = wide.values<float>();
  const auto indices = asIndices(outputs[kIndices]);
  const auto channels = problem.inputs[kFeatures].dim(2);
  ExactBlend exact{Array(DType::Float32, outputs[kWeights].shape()),
                   Array(DType::Float32, outputs[kInterpolated].shape()),
                   {}};
  auto* weight = exact.weights.data<float>();
  auto* feature = exact.features.data<float>();
  for (std::int64_t row = 0; row < std::ssize(queries); ++row) {
    const auto firstKnown = row / problem.inputs[kQueries].dim(1) * problem.inputs[kKnown].dim(1);
    std::array<std::int64_t, 3> sources{};
    std::array<double, 3> weights{};
    exact.overflows.push_back(false);
    for (int i = 0; i < 3; ++i) {
      if (indices[3 * row + i] < 0) continue;
      sources.at(i) = firstKnown + indices[3 * row + i];
      const double squared = squaredDistance(known[sources.at(i)], queries[row]);
      weights.at(i) = 1 / (std::sqrt(squared) + kNearest);
      if (std::isinf(squared)) exact.overflows.back() = true;
    }
    const double total = std::max<double>(weights[0] + weights[1] + weights[2], FLT_MIN);
    for (double& share : weights) *weight++ = static_cast<float>(share /= total);
    for (std::int64_t c = 0; c < channels; ++c) {
      double sum = 0;
      double magnitude = 0;
      for (int i = 0; i < 3; ++i) {
        const double term = weights.at(i) * features[sources.at(i) * channels + c];
        sum += term;
        magnitude += std::abs(term);
      }
      *feature++ = static_cast<float>(sum);
      exact.magnitudes.push_back(static_cast<float>(magnitude));
    }
  }
  return exact;
}

}  // namespace

Judgement validateInterpolation(const Problem& problem, const Outputs& expected, const Outputs& actual) {
  Judgement neighbours = validateRows(
      problem, expected[kIndices], actual[kIndices], [](std::int64_t) { return false; }, checkNearest,
      "choose other neighbours that are equally near, within rounding error");
  if (!isRight(neighbours.verdict)) return neighbours;

  const ExactBlend exact = blendInFloat64(problem, actual);
  const auto queries = actual[kWeights].dim(1);
  ErrorTally weights("weights", exact.weights, actual[kWeights]);
  for (std::int64_t i = 0, size = exact.weights.size(); i < size; ++i)
    weights.add(i, exact.overflows[i / 3] ? HUGE_VAL : kRounding);
  if (Judgement judgement = weights.judgement("weights of query", queries, 3); !isRight(judgement.verdict))
    return judgement;

  const Array values = widened(actual[kInterpolated]);
  ErrorTally features("interpolated", exact.features, values);
  for (std::int64_t i = 0; i < std::ssize(exact.magnitudes); ++i) {
    const double error = exact.overflows[i / values.dim(2)] ? HUGE_VAL : kRounding * exact.magnitudes[i];
    features.add(i, toleranceIn(actual[kInterpolated].dtype(), exact.features.data<float>()[i], error));
  }
  Judgement judgement = features.judgement("query", queries, actual[kInterpolated].dim(2));
  if (expected[kIndices] != actual[kIndices]) judgement.reason += "; " + neighbours.reason;
  return judgement;
}

}  // namespace ks::three_interpolate
