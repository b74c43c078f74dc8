#include "profiling/pictures/attention.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/core/pictures/attention_arrays.h"
#include "kernels/core/warped_view.h"
#include "profiling/pictures/stored.h"

namespace ks {
namespace {

Attention::Output loadOutput(RunArrays& arrays, const Case& row, std::int64_t fullHeight,
                             std::int64_t fullWidth) {
  const auto stride = row.outputStride();
  const auto height = thinnedSize(fullHeight, stride);
  const auto width = thinnedSize(fullWidth, stride);
  Array raw =
      arrays.outputsOf(row).required("output", DType::Float32, {1, height * width, warped::kChannels});
  Attention::Output output{{Array(DType::UInt8, {height, width, 3}), stride},
                           {Array(DType::Float32, {height, width}), stride},
                           std::move(raw)};
  auto* colour = output.colour.pixels.data<std::uint8_t>();
  auto* disparity = output.disparity.pixels.data<float>();
  const auto* pixel = output.raw.data<float>();
  for (std::int64_t i = 0; i < height * width; ++i, pixel += warped::kChannels) {
    for (int c = 0; c < 3; ++c)
      *colour++ = static_cast<std::uint8_t>(std::lround(255 * std::fmin(std::fmax(pixel[c], 0.0F), 1.0F)));
    disparity[i] = warped::disparity(pixel, i % width * stride);
  }
  return output;
}

// For each pixel, the largest difference among the first `used` of its `channels`.
Layer difference(const Array& expected, const Array& actual, const Layer& like, std::int64_t channels,
                 std::int64_t used) {
  requireSameSizes(expected.shape() == actual.shape());
  Layer result{Array(DType::Float32, like.pixels.shape()), like.stride};
  const auto* a = expected.data<float>();
  const auto* b = actual.data<float>();
  for (float& largest : std::span(result.pixels.data<float>(), result.pixels.size())) {
    for (std::int64_t c = 0; c < used; ++c) {
      largest = std::isnan(a[c]) != std::isnan(b[c]) ? std::numeric_limits<float>::infinity()
                                                     : std::fmax(largest, std::abs(a[c] - b[c]));
    }
    a += channels;
    b += channels;
  }
  return result;
}

FlatPictures drawStereoAttention(const Run& run, const Case& reference, const Case& kernel) {
  const Attention data = Attention::load(run, reference, kernel);
  return drawComparison({.quantity = "disparity",
                         .unit = "px",
                         .reference = data.reference.disparity.pixels,
                         .kernel = data.kernel.disparity.pixels,
                         .difference = data.disparityDifference.pixels,
                         .colours = data.disparityColours()},
                        kernel);
}

}  // namespace

const PictureKind kAttentionPicture{.specView = StereoAttentionArrays::kSpecView,
                                    .drawFlat = drawStereoAttention};

std::int64_t Layer::indexAt(std::int64_t x, std::int64_t y) const {
  const auto nearest = [&](std::int64_t at, std::int64_t size) {
    return std::clamp<std::int64_t>((at + stride / 2) / stride, 0, size - 1);
  };
  return nearest(y, pixels.dim(0)) * pixels.dim(1) + nearest(x, pixels.dim(1));
}

Attention Attention::load(const Run& run, const Case& reference, const Case& kernel) {
  RunArrays arrays(run);
  const auto stored = StereoAttentionArrays::decode(arrays.pictureOf(kernel));
  const auto stride = stored.left.stride;
  Attention data;
  data.height = stored.left.height;
  data.width = stored.left.width;
  data.left = {stored.left.pixels, stride};
  data.right = {stored.right, stride};
  data.groundTruth = {stored.groundTruth, stride};
  data.received = {stored.receivedWeights, stride};
  data.matches_ = {stored.matchDisparities, stride};
  data.weights_ = {stored.matchWeights, stride};

  data.reference = loadOutput(arrays, reference, data.height, data.width);
  data.kernel = loadOutput(arrays, kernel, data.height, data.width);
  const Layer& disparity = data.kernel.disparity;
  data.colourDifference = difference(data.reference.raw, data.kernel.raw, disparity, warped::kChannels, 3);
  data.disparityDifference = difference(data.reference.disparity.pixels, disparity.pixels, disparity, 1, 1);
  for (const auto& mismatch : kernel.judgement.worst) {
    const auto query = mismatch.index / warped::kChannels;
    const Pixel pixel{query % data.width, query / data.width};
    if (!data.worstOfAll) data.worstOfAll = pixel;
    if (kernel.judgement.verdict == Verdict::Wrong) data.worst.push_back(pixel);
  }
  if (const auto levels = kernel.params.find("levels");
      levels != kernel.params.end() && std::holds_alternative<std::int64_t>(levels->second))
    data.levels = static_cast<int>(std::clamp<std::int64_t>(std::get<std::int64_t>(levels->second), 1, 16));
  return data;
}

ColourMap Attention::disparityColours() const {
  const Layer& scale = groundTruth.pixels ? groundTruth : reference.disparity;
  return {Ramp::Depth, 0, std::max(std::ceil(percentile(scale.pixels.values<float>(), 0.99)), 1.0F)};
}

Attention::Pixel Attention::snap(double x, double y) const {
  const auto index = matches_.indexAt(std::llround(x), std::llround(y));
  return {index % matches_.pixels.dim(1) * matches_.stride, index / matches_.pixels.dim(1) * matches_.stride};
}

std::vector<Attention::Match> Attention::matchesOf(Pixel pixel) const {
  const auto count = matches_.pixels.dim(2);
  const auto first = matches_.indexAt(pixel.x, pixel.y) * count;
  std::vector<Match> matches;
  for (auto i = first; i < first + count; ++i) {
    matches.push_back({pixel.x - matches_.pixels.data<std::uint16_t>()[i],
                       static_cast<float>(weights_.pixels.data<std::uint8_t>()[i]) / 255});
  }
  return matches;
}

float Attention::weightFractionAt(int level) const {
  const auto fallen = [](int steps) { return std::pow(warped::kLevelFalloff, static_cast<float>(steps)); };
  return fallen(level) * (1 - fallen(1)) / (1 - fallen(levels));
}

Layer Attention::rightAt(int level) const {
  const auto side = std::max<std::int64_t>((std::int64_t{1} << level) / right.stride, 1);
  const auto rows = right.pixels.dim(0);
  const auto columns = right.pixels.dim(1);
  Layer coarse{Array(DType::UInt8, {thinnedSize(rows, side), thinnedSize(columns, side), 3}),
               side * right.stride};
  const auto* fine = right.pixels.data<std::uint8_t>();
  auto* mean = coarse.pixels.data<std::uint8_t>();
  for (std::int64_t i = 0; i < coarse.pixels.size(); ++i) {
    const auto [top, left] = std::div(i / 3, coarse.pixels.dim(1));
    std::int64_t sum = 0;
    for (std::int64_t part = 0; part < side * side; ++part)
      sum += fine[(std::min(top * side + part / side, rows - 1) * columns +
                   std::min(left * side + part % side, columns - 1)) *
                      3 +
                  i % 3];
    mean[i] = static_cast<std::uint8_t>(sum / (side * side));
  }
  return coarse;
}

}  // namespace ks
