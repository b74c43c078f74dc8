// The tolerance is the most that float32 rounding can explain, so it follows each channel's signal.
#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/common/error_tally.h"
#include "kernels/ops/ms_deform_attn/op.h"

namespace ks::ms_deform_attn {
namespace {

// For each head and channel, the largest magnitude in the value.
std::vector<double> channelScales(const Array& value) {
  std::vector<double> scales(value.dim(2) * value.dim(3));
  std::size_t element = 0;
  for (const float x : value.values<float>()) {
    double& scale = scales[element++ % scales.size()];
    if (std::isfinite(x)) scale = std::max<double>(scale, std::abs(x));
  }
  return scales;
}

// Rounding moves a sample by up to epsilon * size pixels along each axis, and a move of one pixel changes
// it by up to twice the scale. Each sum rounds once more.
double relativeTolerance(const Problem& problem, std::int64_t samples) {
  const auto shapes = problem.inputs[kShapes].values<std::int64_t>();
  std::int64_t sides = 0;
  for (std::size_t i = 0; i < shapes.size(); i += 2) sides = std::max(sides, shapes[i] + shapes[i + 1]);
  return std::numeric_limits<float>::epsilon() * static_cast<double>(2 * sides + samples + 8);
}

}  // namespace

Judgement AttentionOp::judge(const Problem& problem, const Outputs& expected, const Outputs& actual) const {
  const auto channels = problem.inputs[kValue].dim(3);
  const auto samples = problem.inputs[kWeights].dim(3) * problem.inputs[kWeights].dim(4);
  const auto scales = channelScales(problem.inputs[kValue]);
  const double relative = relativeTolerance(problem, samples);
  const auto weights = problem.inputs[kWeights].values<float>();
  const auto width = actual[0].dim(2);

  ErrorTally tally("output", expected[0], actual[0]);
  for (std::int64_t row = 0; row < actual[0].size() / channels; ++row) {
    double totalWeight = 0;
    for (const float weight : weights.subspan(row * samples, samples)) totalWeight += std::abs(weight);
    for (std::int64_t i = row * channels; i < (row + 1) * channels; ++i) {
      tally.add(i, relative * totalWeight * scales[i % scales.size()]);
    }
  }
  return tally.judgement("query", actual[0].dim(1), width);
}

}  // namespace ks::ms_deform_attn
