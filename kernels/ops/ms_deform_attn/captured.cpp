// Attention on tensors from a model: their check, and what is kept for their picture, which is of the batch's
// first item.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"
#include "kernels/core/pictures/attention_arrays.h"
#include "kernels/core/precision.h"
#include "kernels/ops/ms_deform_attn/launchers.h"
#include "kernels/ops/ms_deform_attn/op.h"

namespace ks::ms_deform_attn {
namespace {

// With these limits a run of four variants packs to under 15 MB.
constexpr std::int64_t kMaxSamples = 400'000;
constexpr std::int64_t kMaxOutputElements = 250'000;

// Of [B,rows,heads,C] or [B,rows,heads*C]: [rows,heads].
Array headNorms(const Array& array, std::int64_t heads) {
  const auto channels = array.size() / array.dim(0) / array.dim(1) / heads;
  Array norms(DType::Float32, {array.dim(1), heads});
  const auto* value = array.data<float>();
  for (float& norm : std::span(norms.data<float>(), norms.size())) {
    for (std::int64_t c = 0; c < channels; ++c, ++value) norm += *value * *value;
    norm = std::sqrt(norm);
  }
  return norms;
}

// [P,heads]: the sum of the weights on each pixel.
Array receivedWeights(const Problem& problem) {
  const Array& weights = problem.inputs[kWeights];
  const auto heads = weights.dim(2);
  const auto shapes = problem.inputs[kShapes].values<std::int64_t>();
  Array received(DType::Float32, {problem.inputs[kValue].dim(1), heads});
  auto* sums = received.data<float>();
  const auto* location = problem.inputs[kLocations].data<float>();
  const auto* weight = weights.data<float>();
  for (std::int64_t row = 0; row < weights.dim(1) * heads; ++row) {
    std::int64_t start = 0;
    for (std::size_t level = 0; level < shapes.size(); level += 2) {
      for (std::int64_t k = 0; k < weights.dim(4); ++k, location += 2, ++weight) {
        const Corners corners =
            cornersAt({location[0], location[1], *weight},
                      {0, static_cast<int>(shapes[level + 1]), static_cast<int>(shapes[level])});
        for (int i = 0; i < 4; ++i) {
          if (corners.pixel[i] >= 0)
            sums[(start + corners.pixel[i]) * heads + row % heads] += corners.weight[i];
        }
      }
      start += shapes[level] * shapes[level + 1];
    }
  }
  return received;
}

// Every `stride`-th of the first item's queries, without the batch axis.
Array everyNthQuery(const Array& array, std::int64_t stride) {
  std::vector<std::int64_t> queries;
  for (std::int64_t query = 0; query < array.dim(1); query += stride) queries.push_back(query);
  Shape shape(array.shape().begin() + 1, array.shape().end());
  shape[0] *= array.dim(0);
  return array.reshaped(shape).taken(queries);
}

}  // namespace

Problem AttentionOp::captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                              const Params& params) const {
  const Array& value = ports[kValue];
  const auto shapes = ports[kShapes].values<std::int64_t>();
  double pixels = 0;
  for (std::size_t i = 0; i < shapes.size(); i += 2)
    pixels += static_cast<double>(shapes[i]) * static_cast<double>(shapes[i + 1]);
  if (const auto side = std::ranges::min(shapes); side < 1)
    throw InputError(fmt::format("a level in 'shapes' has a side of {}, and each must be at least 1", side));
  if (pixels != static_cast<double>(value.dim(1))) {
    throw InputError(fmt::format(
        "the levels in 'shapes' must be (height, width) and have the {} pixels of 'value', but have {}",
        value.dim(1), pixels));
  }
  const Shape output{value.dim(0), ports[kWeights].dim(1), value.dim(2) * value.dim(3)};
  return inPrecision({.params = {}, .inputs = ports, .outputs = {{DType::Float32, output}}, .context = {}},
                     precisionOf(params), {kValue});
}

StoredArrays keepCaptured(const Problem& problem, const Outputs& outputs, bool full) {
  const Array& weights = problem.inputs[kWeights];
  const auto heads = weights.dim(2);
  const std::int64_t stride = full ? 1 : divideUp(weights.size() / weights.dim(0), kMaxSamples);
  CapturedAttentionArrays picture{.levels = {},
                                  .valueNorms = headNorms(widened(problem.inputs[kValue]), heads),
                                  .receivedWeights = receivedWeights(problem),
                                  .outputNorms = headNorms(outputs[0], heads),
                                  .queryStride = stride,
                                  .locations = everyNthQuery(problem.inputs[kLocations], stride),
                                  .weights = everyNthQuery(weights, stride)};
  const auto shapes = problem.inputs[kShapes].values<std::int64_t>();
  std::int64_t start = 0;
  for (std::size_t i = 0; i < shapes.size(); i += 2) {
    picture.levels.push_back({.start = start, .width = shapes[i + 1], .height = shapes[i]});
    start += shapes[i] * shapes[i + 1];
  }
  StoredArrays kept{.outputs = outputs, .view = picture.encode()};
  kept.strides = {full ? 1 : divideUp(outputs[0].size(), kMaxOutputElements)};
  kept.outputs[0] = outputs[0].everyNthRow(kept.strides[0]);
  return kept;
}

}  // namespace ks::ms_deform_attn
