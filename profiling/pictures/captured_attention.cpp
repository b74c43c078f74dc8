#include "profiling/pictures/captured_attention.h"

#include <algorithm>
#include <cmath>

#include "profiling/pictures/stored.h"

namespace ks {
namespace {

// Shows the head that has the worst error, or else the first.
FlatPictures drawCapturedAttention(const Run& run, const Case& reference, const Case& kernel) {
  const auto data = CapturedAttention::load(run, reference, kernel);
  const auto mapOf = [&](const Array& values) {
    return CapturedAttention::mapOf(values, data.worst.empty() ? 0 : data.worst[0].second, data.queriesAt(0));
  };
  return drawComparison({.quantity = "one head's norm",
                         .unit = "",
                         .reference = mapOf(data.referenceNorms),
                         .kernel = mapOf(data.kernelNorms),
                         .difference = mapOf(data.difference),
                         .colours = {Ramp::Depth, 0, percentile(data.referenceNorms.values<float>(), 0.99)}},
                        kernel);
}

}  // namespace

// One op has both pictures of attention, and its input decides which of them a case gets.
const PictureKind kCapturedAttentionPicture{.specView = StereoAttentionArrays::kSpecView,
                                            .accepts = CapturedAttentionArrays::isIn,
                                            .drawFlat = drawCapturedAttention};

CapturedAttention CapturedAttention::load(const Run& run, const Case& reference, const Case& kernel) {
  RunArrays arrays(run);
  const auto stored = CapturedAttentionArrays::decode(arrays.pictureOf(kernel));
  CapturedAttention data;
  data.levels = stored.levels;
  data.valueNorms = stored.valueNorms;
  data.received = stored.receivedWeights;
  data.kernelNorms = stored.outputNorms;
  data.referenceNorms = CapturedAttentionArrays::decode(arrays.pictureOf(reference)).outputNorms;
  requireSameSizes(data.referenceNorms.shape() == data.kernelNorms.shape());
  data.stride_ = stored.queryStride;
  data.weights_ = stored.weights;
  data.locations_ = stored.locations;

  data.difference = Array(DType::Float32, data.kernelNorms.shape());
  std::ranges::transform(data.referenceNorms.values<float>(), data.kernelNorms.values<float>(),
                         data.difference.data<float>(),
                         [](float wanted, float got) { return std::abs(got - wanted); });
  data.wrong = kernel.judgement.verdict == Verdict::Wrong;
  const Array output =
      arrays.outputsOf(kernel).required("output", DType::Float32, {kAnyLength, kAnyLength, kAnyLength});
  const auto channels = std::max<std::int64_t>(output.dim(2) / data.heads(), 1);
  const auto queries = data.kernelNorms.dim(0);
  for (const auto& mismatch : kernel.judgement.worst) {
    const auto row = mismatch.index / channels;
    if (row >= 0 && row < queries * data.heads())
      data.worst.emplace_back(row / data.heads(), row % data.heads());
  }
  return data;
}

CapturedAttention::Grid CapturedAttention::queriesAt(std::int64_t level) const {
  const auto queries = kernelNorms.dim(0);
  if (queries == valueNorms.dim(0)) return levels.at(level);
  for (const Grid& grid : levels) {
    if (grid.width * grid.height == queries) return {0, grid.width, grid.height};
  }
  const auto width = static_cast<std::int64_t>(std::ceil(std::sqrt(queries)));
  return {0, width, (queries + width - 1) / width};
}

Array CapturedAttention::mapOf(const Array& values, std::int64_t head, Grid grid) {
  Array map(DType::Float32, {grid.height, grid.width});
  std::int64_t row = grid.start;
  for (float& value : std::span(map.data<float>(), map.size())) {
    value = row < values.dim(0) ? values.data<float>()[row++ * values.dim(1) + head] : NAN;
  }
  return map;
}

std::int64_t CapturedAttention::snap(std::int64_t query) const {
  return std::clamp<std::int64_t>((query + stride_ / 2) / stride_, 0, weights_.dim(0) - 1) * stride_;
}

std::vector<CapturedAttention::Sample> CapturedAttention::samplesOf(std::int64_t query, std::int64_t head,
                                                                    std::int64_t level) const {
  const auto first = ((query / stride_ * heads() + head) * weights_.dim(2) + level) * weights_.dim(3);
  const Grid grid = levels.at(level);
  std::vector<Sample> samples;
  for (auto i = first; i < first + weights_.dim(3); ++i) {
    samples.push_back({locations_.data<float>()[2 * i] * static_cast<double>(grid.width) - 0.5,
                       locations_.data<float>()[2 * i + 1] * static_cast<double>(grid.height) - 0.5,
                       weights_.data<float>()[i]});
  }
  return samples;
}

}  // namespace ks
