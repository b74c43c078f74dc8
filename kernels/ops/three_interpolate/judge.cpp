// A tie may be broken either way and still be right, so weights and features are judged against float64 over
// the kernel's own neighbours.
#include <algorithm>
#include <cmath>

#include "kernels/harness/error_tally.h"
#include "kernels/harness/points/row_judge.h"
#include "kernels/ops/three_interpolate/launchers.h"
#include "kernels/ops/three_interpolate/op.h"

namespace ks::three_interpolate {
namespace {

// A weight is rounded in its distance, root, reciprocal, sum and quotient, and then in the blend.
constexpr double kRounding = 24 * FLT_EPSILON;

struct Truth {
  Array weights;
  Array features;
  std::vector<float> magnitudes;  ///< of the terms of each feature
  /// By query. Where a squared distance overflows float32, a kernel may or may not have overflowed too.
  std::vector<bool> overflows{};
};

Truth blendInFloat64(const Problem& problem, const Outputs& outputs) {
  const auto known = asPoints(problem.inputs[kKnown]);
  const auto queries = asPoints(problem.inputs[kQueries]);
  const auto features = problem.inputs[kFeatures].values<float>();
  const auto indices = asIndices(outputs[kIndices]);
  const auto channels = problem.inputs[kFeatures].dim(2);
  Truth truth{Array(DType::Float32, outputs[kWeights].shape()),
              Array(DType::Float32, outputs[kInterpolated].shape()),
              {}};
  auto* weight = truth.weights.data<float>();
  auto* feature = truth.features.data<float>();
  for (std::int64_t row = 0; row < std::ssize(queries); ++row) {
    const auto firstKnown = row / problem.inputs[kQueries].dim(1) * problem.inputs[kKnown].dim(1);
    std::array<std::int64_t, 3> sources{};
    std::array<double, 3> weights{};
    truth.overflows.push_back(false);
    for (int i = 0; i < 3; ++i) {
      if (indices[3 * row + i] < 0) continue;
      sources.at(i) = firstKnown + indices[3 * row + i];
      const double squared = squaredDistance(known[sources.at(i)], queries[row]);
      weights.at(i) = 1 / (std::sqrt(squared) + kNearest);
      if (std::isinf(squared)) truth.overflows.back() = true;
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
      truth.magnitudes.push_back(static_cast<float>(magnitude));
    }
  }
  return truth;
}

}  // namespace

Judgement judgeInterpolation(const Problem& problem, const Outputs& expected, const Outputs& actual) {
  Judgement neighbours = judgeRows(
      problem, expected[kIndices], actual[kIndices], [](std::int64_t) { return false; }, checkNearest,
      "take other neighbours that are as near, within rounding");
  if (!isRight(neighbours.verdict)) return neighbours;

  const Truth truth = blendInFloat64(problem, actual);
  const auto queries = actual[kWeights].dim(1);
  ErrorTally weights("weights", truth.weights, actual[kWeights]);
  for (std::int64_t i = 0, size = truth.weights.size(); i < size; ++i)
    weights.add(i, truth.overflows[i / 3] ? HUGE_VAL : kRounding);
  if (Judgement judgement = weights.judgement("weights of query", queries, 3); !isRight(judgement.verdict))
    return judgement;

  ErrorTally features("interpolated", truth.features, actual[kInterpolated]);
  for (std::int64_t i = 0; i < std::ssize(truth.magnitudes); ++i)
    features.add(
        i, truth.overflows[i / actual[kInterpolated].dim(2)] ? HUGE_VAL : kRounding * truth.magnitudes[i]);
  Judgement judgement = features.judgement("query", queries, actual[kInterpolated].dim(2));
  if (expected[kIndices] != actual[kIndices]) judgement.reason += "; " + neighbours.reason;
  return judgement;
}

}  // namespace ks::three_interpolate
