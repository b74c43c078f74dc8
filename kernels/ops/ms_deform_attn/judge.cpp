// The tolerance is the most that float32 rounding can explain, so it follows each channel's signal.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/ops/ms_deform_attn/op.h"

namespace ks::ms_deform_attn {
namespace {

constexpr std::size_t kWorstKept = 32;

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

struct Excess {
  double ratio;  ///< of the error to its tolerance
  std::int64_t index;
};

}  // namespace

Judgement AttentionOp::judge(const Problem& problem, const Outputs& expected, const Outputs& actual) const {
  const auto channels = problem.inputs[kValue].dim(3);
  const auto samples = problem.inputs[kWeights].dim(3) * problem.inputs[kWeights].dim(4);
  const auto scales = channelScales(problem.inputs[kValue]);
  const double relative = relativeTolerance(problem, samples);
  const auto weights = problem.inputs[kWeights].values<float>();
  const auto wanted = expected[0].values<float>();
  const auto got = actual[0].values<float>();

  const auto worseFirst = [](const Excess& a, const Excess& b) { return a.ratio > b.ratio; };
  std::vector<Excess> worst;  // a heap, with the mildest on top
  std::int64_t beyond = 0;
  for (std::int64_t row = 0; row < std::ssize(got) / channels; ++row) {
    double totalWeight = 0;
    for (const float weight : weights.subspan(row * samples, samples)) totalWeight += std::abs(weight);
    for (std::int64_t i = row * channels; i < (row + 1) * channels; ++i) {
      if (got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i]))) continue;
      const double tolerance =
          relative * totalWeight * scales[i % scales.size()] + std::numeric_limits<float>::min();
      double ratio = std::abs(static_cast<double>(got[i]) - wanted[i]) / tolerance;
      if (std::isnan(ratio)) ratio = std::numeric_limits<double>::infinity();
      if (ratio > 1) ++beyond;
      if (worst.size() == kWorstKept) {
        if (ratio <= worst.front().ratio) continue;
        std::ranges::pop_heap(worst, worseFirst);
        worst.pop_back();
      }
      worst.push_back({ratio, i});
      std::ranges::push_heap(worst, worseFirst);
    }
  }
  if (worst.empty()) return {Verdict::Equivalent, "equal in value, though not in bits", {}};

  std::ranges::sort_heap(worst, worseFirst);
  Judgement judgement{beyond > 0 ? Verdict::Wrong : Verdict::Equivalent, "", {}};
  for (const auto& [ratio, i] : worst) judgement.worst.push_back({"output", i, wanted[i], got[i]});
  const auto [ratio, i] = worst.front();
  const auto width = actual[0].dim(2);
  judgement.reason =
      beyond > 0
          ? fmt::format(
                "{} of {} values are beyond tolerance; the worst, query {} channel {}, is {:.6g}, not {:.6g}",
                beyond, got.size(), i / width % actual[0].dim(1), i % width, got[i], wanted[i])
          : fmt::format("the worst error is {:.2g}% of what float32 rounding allows", 100 * ratio);
  return judgement;
}

}  // namespace ks::ms_deform_attn
