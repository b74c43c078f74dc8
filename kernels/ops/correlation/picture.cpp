// The picture of a cost volume: each pixel's matching curve, and the disparity at which that curve peaks.
#include <algorithm>
#include <cmath>

#include "kernels/common/launcher.h"
#include "kernels/harness/dense/maps.h"
#include "kernels/ops/correlation/op.h"

namespace ks::correlation {
namespace {

constexpr std::int64_t kRadius = 3;
constexpr std::int64_t kMaxCurveBytes = 1'000'000;

// Each pixel's mean with those up to kRadius away along one axis.
void smooth(const std::vector<float>& from, float* to, std::int64_t size, std::int64_t step) {
  for (std::int64_t i = 0; i < std::ssize(from); ++i) {
    const auto at = i / step % size;
    const auto before = std::min(at, kRadius);
    const auto after = std::min(size - 1 - at, kRadius);
    float sum = 0;
    for (auto k = -before; k <= after; ++k) sum += from[i + k * step];
    to[i] = sum / static_cast<float>(before + after + 1);
  }
}

// [D,H,W], of the batch's first item: the mean over the groups, and over 7 x 7 pixels.
Array scoresOf(const Array& volume) {
  const auto groups = volume.dim(1);
  const auto disparities = volume.dim(2);
  const auto area = volume.dim(3) * volume.dim(4);
  Array scores(DType::Float32, {disparities, volume.dim(3), volume.dim(4)});
#pragma omp parallel for
  for (std::int64_t d = 0; d < disparities; ++d) {
    std::vector<float> mean(area);
    std::vector<float> alongRows(area);
    for (std::int64_t group = 0; group < groups; ++group) {
      const auto* plane = volume.data<float>() + (group * disparities + d) * area;
      for (std::int64_t i = 0; i < area; ++i) mean[i] += plane[i] / static_cast<float>(groups);
    }
    smooth(mean, alongRows.data(), volume.dim(4), 1);
    smooth(alongRows, scores.data<float>() + d * area, volume.dim(3), volume.dim(4));
  }
  return scores;
}

Array bestMatches(const Array& scores) {
  const auto width = scores.dim(2);
  Array matches(DType::Float32, {scores.dim(1), width});
  const auto area = matches.size();
  auto* match = matches.data<float>();
  std::vector<float> best(scores.data<float>(), scores.data<float>() + area);
  for (std::int64_t d = 1; d < scores.dim(0); ++d) {
    const auto* plane = scores.data<float>() + d * area;
    for (std::int64_t i = 0; i < area; ++i) {
      if (!(plane[i] > best[i]) || i % width < d) continue;
      best[i] = plane[i];
      match[i] = static_cast<float>(d);
    }
  }
  return matches;
}

// NaN where the ground truth is unknown.
Array errorsOf(const Array& matches, const Array& groundTruth) {
  Array errors(DType::Float32, groundTruth.shape());
  std::ranges::transform(matches.values<float>(), groundTruth.values<float>(), errors.data<float>(),
                         [](float match, float known) { return std::abs(match - known); });
  return errors;
}

// Quantised to bytes, over the range of the finite scores.
MapAnnotations::MatchingCurves matchingCurves(const Array& scores, const Problem& problem) {
  const auto stride = strideFor(scores.dim(1), scores.dim(2), kMaxCurveBytes / scores.dim(0));
  const auto* score = scores.data<float>();
  float low = 0;
  float high = 0;
  for (const float value : scores.values<float>()) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  Array curves(DType::UInt8,
               {divideUp(scores.dim(1), stride), divideUp(scores.dim(2), stride), scores.dim(0)});
  auto* step = curves.data<std::uint8_t>();
  for (std::int64_t y = 0; y < scores.dim(1); y += stride) {
    for (std::int64_t x = 0; x < scores.dim(2); x += stride) {
      for (std::int64_t d = 0; d < scores.dim(0); ++d) {
        const float scaled = (score[(d * scores.dim(1) + y) * scores.dim(2) + x] - low) / (high - low);
        *step++ = static_cast<std::uint8_t>(std::lround(255 * std::fmin(std::fmax(scaled, 0.0F), 1.0F)));
      }
    }
  }
  const auto groundTruth = problem.context.find("truth");
  return {
      .scores = curves,
      .low = low,
      .high = high,
      .stride = stride,
      .groundTruth = groundTruth == problem.context.end() ? Array() : groundTruth->second.thinned(stride)};
}

}  // namespace

Metrics CorrelationOp::metrics(const Problem& problem, const Outputs& outputs) const {
  if (!problem.context.contains("truth")) return {};
  const Array errors = errorsOf(bestMatches(scoresOf(outputs[0])), problem.context.at("truth"));
  const auto known =
      std::ranges::count_if(errors.values<float>(), [](float error) { return !std::isnan(error); });
  const auto shrink = static_cast<float>(integerParam(problem.params, "shrink"));
  const auto bad =
      std::ranges::count_if(errors.values<float>(), [&](float error) { return error * shrink > 2; });
  return known == 0 ? Metrics() : Metrics{{"bad2", static_cast<double>(bad) / static_cast<double>(known)}};
}

void CorrelationOp::draw(Maps& maps) const {
  const Array& volume = maps.output(0);
  const auto height = volume.dim(3);
  const auto width = volume.dim(4);
  const auto map = maps.add("disparity", {1, height, width, maps.onImage()});
  maps.fold(0, [&](std::int64_t i) { return Maps::Cell{map, 0, i / width % height, i % width, false}; });
  const Array scores = scoresOf(volume);
  const Array matches = bestMatches(scores);
  maps.setValues(map, matches);
  if (const Arrays& pair = maps.problem().context; pair.contains("truth"))
    maps.addBeside(map, "truth_error", errorsOf(matches, pair.at("truth")));
  maps.annotations.curves = matchingCurves(scores, maps.problem());
}

}  // namespace ks::correlation
