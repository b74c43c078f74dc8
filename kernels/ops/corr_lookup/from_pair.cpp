// The lookup on a stereo pair, and its picture. As in an early iteration of a network, the matching scores
// are looked up around a coarse estimate of the disparity.
#include <algorithm>
#include <cmath>

#include "kernels/common/launcher.h"
#include "kernels/harness/dense/maps.h"
#include "kernels/harness/dense/pair.h"
#include "kernels/ops/corr_lookup/op.h"
#include "kernels/stereo/stereo_match.h"

namespace ks::corr_lookup {
namespace {

// Above this many elements in the volume and the samples, the float64 answer takes more than seconds.
constexpr double kMaxPairElements = 8e6;
constexpr std::int64_t kEstimateBlock = 8;

// [1,H,W,1,D], and zero where x < d.
Array scoreRows(const Arrays& pair, std::int64_t disparities) {
  const Array scores = scoreVolume(pair.at("left"), pair.at("right"), static_cast<int>(disparities));
  const auto area = scores.dim(1) * scores.dim(2);
  Array rows(DType::Float32, {1, scores.dim(1), scores.dim(2), 1, disparities});
  const auto* from = scores.data<float>();
  auto* to = rows.data<float>();
  for (std::int64_t pixel = 0; pixel < area; ++pixel) {
    for (std::int64_t d = 0; d < disparities; ++d, ++to) {
      if (const float score = from[d * area + pixel]; std::isfinite(score)) *to = score;
    }
  }
  return rows;
}

// [1,H,W]: the mean of the best matches in each block of pixels.
Array coarseEstimate(const Array& rows) {
  const auto height = rows.dim(1);
  const auto width = rows.dim(2);
  const auto across = divideUp(width, kEstimateBlock);
  const auto blockOf = [&](std::int64_t pixel) {
    return pixel / width / kEstimateBlock * across + pixel % width / kEstimateBlock;
  };
  std::vector<float> sums(divideUp(height, kEstimateBlock) * across);
  std::vector<float> counts(sums.size());
  for (std::int64_t pixel = 0; pixel < height * width; ++pixel) {
    const auto row = rows.values<float>().subspan(pixel * rows.dim(4), rows.dim(4));
    sums[blockOf(pixel)] += static_cast<float>(std::ranges::max_element(row) - row.begin());
    ++counts[blockOf(pixel)];
  }
  Array estimate(DType::Float32, {1, height, width});
  for (std::int64_t pixel = 0; pixel < height * width; ++pixel)
    estimate.data<float>()[pixel] = sums[blockOf(pixel)] / counts[blockOf(pixel)];
  return estimate;
}

// [H,W]: the position of the largest sample, in level 0 and channel 0 of the batch's first item.
Array bestPositions(const Array& samples, const Array& coordinates) {
  Array positions(DType::Float32, {samples.dim(4), samples.dim(5)});
  const auto area = positions.size();
  const auto radius = samples.dim(3) / 2;
  for (std::int64_t pixel = 0; pixel < area; ++pixel) {
    const auto* sample = samples.data<float>() + pixel;
    auto best = radius;
    for (std::int64_t k = 0; k < samples.dim(3); ++k) {
      if (sample[k * area] > sample[best * area]) best = k;
    }
    positions.data<float>()[pixel] = coordinates.data<float>()[pixel] + static_cast<float>(best - radius);
  }
  return positions;
}

}  // namespace

Params CorrLookupOp::resolve(const Arrays& input, Params params) const {
  const auto samples = integerParam(params, "levels") * (2 * integerParam(params, "radius") + 1);
  if (params.contains("disparities")) {
    // They count pixels of the images as they are, unless `shrink` is given too.
    params.try_emplace("shrink", std::int64_t{1});
  }
  const auto range = params.contains("disparities")
                         ? integerParam(params, "disparities")
                         : estimateDisparities(input.at("left"), input.at("right"));
  resolveShrink(input, params, static_cast<double>(range + samples), false, kMaxPairElements);
  params.try_emplace("disparities", divideUp(range, integerParam(params, "shrink")));
  const auto pixels = static_cast<std::int64_t>(imageAxes(input, params).at("N"));
  requireRunnableSize("volume", {pixels, integerParam(params, "disparities")});
  requireRunnableSize("samples", {pixels, samples});
  return params;
}

Axes CorrLookupOp::axesOf(const Arrays& input, const Params& params) const {
  const auto taps = 2 * integerParam(params, "radius") + 1;
  Axes axes = imageAxes(input, params);
  // The backward pass calls the samples' axis K.
  axes.insert({{"D", integerParam(params, "disparities")},
               {"L", integerParam(params, "levels")},
               {"2*R+1", taps},
               {"K", taps}});
  return axes;
}

Problem CorrLookupOp::problem(const Arrays& input, const Params& params) const {
  const Arrays pair = shrunkPair(input, params);
  const Array rows = scoreRows(pair, integerParam(params, "disparities"));
  Problem made = captured({rows, coarseEstimate(rows)}, {}, params);
  made.params = params;
  made.context = pair;
  return made;
}

void CorrLookupOp::draw(Maps& maps) const {
  const Array& samples = maps.output(0);
  const auto levels = samples.dim(1);
  const auto height = samples.dim(4);
  const auto width = samples.dim(5);
  const auto best = maps.add("best", {1, height, width, maps.onImage()});
  maps.fold(0, [&](std::int64_t i) { return Maps::Cell{best, 0, i / width % height, i % width, false}; });
  const Array& coordinates = maps.problem().inputs[1];
  maps.setValues(best, bestPositions(samples, coordinates));
  const auto firstItem = coordinates.values<float>().first(height * width);
  maps.addBeside(best, "coordinates",
                 Array::of({height, width}, std::vector(firstItem.begin(), firstItem.end())));

  const auto norms = maps.add("samples", {levels, height, width, maps.onImage()});
  const auto perLevel = samples.size() / samples.dim(0) / levels;
  maps.fold(0, [&](std::int64_t i) {
    return Maps::Cell{norms, i / perLevel % levels, i / width % height, i % width, i / perLevel < levels};
  });
}

}  // namespace ks::corr_lookup
