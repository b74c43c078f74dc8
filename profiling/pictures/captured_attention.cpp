#include "profiling/pictures/captured_attention.h"

#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"
#include "profiling/pictures/stored.h"

namespace ks {

CapturedAttention CapturedAttention::load(const Run& run, const Case& reference, const Case& kernel) {
  const auto floats = [&](const Case& row, const char* name, const Shape& shape) {
    return stored(run, row.view, name, DType::Float32, shape);
  };
  CapturedAttention data;
  data.valueNorms = floats(kernel, "value_norms", {kAny, kAny});
  data.received = floats(kernel, "received", data.valueNorms.shape());
  data.referenceNorms = floats(reference, "output_norms", {kAny, data.heads()});
  data.kernelNorms = floats(kernel, "output_norms", data.referenceNorms.shape());
  const Array shapes = stored(run, kernel.view, "levels", DType::Int64, {kAny, 2});
  const auto sides = shapes.values<std::int64_t>();
  const auto pixels = data.valueNorms.dim(0);
  for (std::int64_t start = 0; data.levels.size() < sides.size() / 2;) {
    const Grid level = data.levels.emplace_back(
        Grid{start, sides[2 * data.levels.size() + 1], sides[2 * data.levels.size()]});
    if (level.width < 1 || level.height < 1 || level.width > (pixels - start) / level.height)
      throw InputError("the run's array 'levels' is damaged");
    start += level.width * level.height;
  }
  const auto queries = data.kernelNorms.dim(0);
  data.stride_ = std::clamp<std::int64_t>(
      stored(run, kernel.view, "query_stride", DType::Int64, {1}).values<std::int64_t>()[0], 1, queries);
  data.weights_ =
      floats(kernel, "weights", {thinnedSize(queries, data.stride_), data.heads(), shapes.dim(0), kAny});
  Shape withAxes = data.weights_.shape();
  withAxes.push_back(2);
  data.locations_ = floats(kernel, "locations", withAxes);

  data.difference = Array(DType::Float32, data.kernelNorms.shape());
  std::ranges::transform(data.referenceNorms.values<float>(), data.kernelNorms.values<float>(),
                         data.difference.data<float>(),
                         [](float wanted, float got) { return std::abs(got - wanted); });
  data.wrong = kernel.judgement.verdict == Verdict::Wrong;
  const auto channels = std::max<std::int64_t>(
      stored(run, kernel.outputs, "output", DType::Float32, {kAny, kAny, kAny}).dim(2) / data.heads(), 1);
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
