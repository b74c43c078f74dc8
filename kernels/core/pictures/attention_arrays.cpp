#include "kernels/core/pictures/attention_arrays.h"

#include <algorithm>
#include <cmath>

namespace ks {
namespace {

constexpr const char* kWeights = "weights";
constexpr const char* kReceivedWeights = "received";

constexpr const char* kRight = "right";
constexpr const char* kGroundTruth = "truth";
constexpr const char* kMatchDisparities = "matches";
constexpr float kStepsPerUnitWeight = 64;

constexpr const char* kLevels = "levels";
constexpr const char* kValueNorms = "value_norms";
constexpr const char* kOutputNorms = "output_norms";
constexpr const char* kQueryStride = "query_stride";
constexpr const char* kLocations = "locations";

}  // namespace

Arrays StereoAttentionArrays::encode() const {
  Array steps(DType::UInt16, receivedWeights.shape());
  std::ranges::transform(receivedWeights.values<float>(), steps.data<std::uint16_t>(), [](float weight) {
    return static_cast<std::uint16_t>(std::min(std::lround(weight * kStepsPerUnitWeight), 65535L));
  });
  Arrays arrays = withoutAbsent({{kRight, right},
                                 {kGroundTruth, groundTruth},
                                 {kMatchDisparities, matchDisparities},
                                 {kWeights, matchWeights},
                                 {kReceivedWeights, steps}});
  arrays.merge(left.encode());
  return arrays;
}

bool StereoAttentionArrays::isIn(const ArrayPaths& paths) { return paths.contains(kMatchDisparities); }

StereoAttentionArrays StereoAttentionArrays::decode(const ArrayReader& stored) {
  StereoAttentionArrays data;
  const BackgroundImage& left = data.left = BackgroundImage::decode(stored);
  data.right = stored.required(kRight, DType::UInt8, left.pixels.shape());
  data.groundTruth = stored.optional(kGroundTruth, DType::Float32, left.thinnedShape());
  data.matchDisparities = stored.required(kMatchDisparities, DType::UInt16, left.thinnedShape({kAnyLength}));
  data.matchWeights = stored.required(kWeights, DType::UInt8, data.matchDisparities.shape());
  const Array steps = stored.required(kReceivedWeights, DType::UInt16, left.thinnedShape());
  data.receivedWeights = Array(DType::Float32, steps.shape());
  std::ranges::transform(steps.values<std::uint16_t>(), data.receivedWeights.data<float>(),
                         [](float count) { return count / kStepsPerUnitWeight; });
  return data;
}

Arrays CapturedAttentionArrays::encode() const {
  std::vector<std::int64_t> sides;
  for (const Level& level : levels) sides.insert(sides.end(), {level.height, level.width});
  return {{kLevels, Array::of({std::ssize(levels), 2}, sides)},
          {kValueNorms, valueNorms},
          {kReceivedWeights, receivedWeights},
          {kOutputNorms, outputNorms},
          {kQueryStride, Array::of<std::int64_t>({1}, {queryStride})},
          {kLocations, locations},
          {kWeights, weights}};
}

bool CapturedAttentionArrays::isIn(const ArrayPaths& paths) { return paths.contains(kLocations); }

CapturedAttentionArrays CapturedAttentionArrays::decode(const ArrayReader& stored) {
  CapturedAttentionArrays data;
  data.valueNorms = stored.required(kValueNorms, DType::Float32, {kAnyLength, kAnyLength});
  const auto pixels = data.valueNorms.dim(0);
  const auto heads = data.valueNorms.dim(1);
  data.receivedWeights = stored.required(kReceivedWeights, DType::Float32, {pixels, heads});
  data.outputNorms = stored.required(kOutputNorms, DType::Float32, {kAnyLength, heads});

  const Array levels = stored.required(kLevels, DType::Int64, {kAnyLength, 2});
  std::int64_t start = 0;
  for (auto sides = levels.values<std::int64_t>(); !sides.empty(); sides = sides.subspan(2)) {
    const Level level{.start = start, .width = sides[1], .height = sides[0]};
    requireValidArray(level.width >= 1 && level.height >= 1 && level.width <= (pixels - start) / level.height,
                      kLevels);
    data.levels.push_back(level);
    start += level.width * level.height;
  }

  const auto queries = data.outputNorms.dim(0);
  data.queryStride = std::clamp<std::int64_t>(
      stored.required(kQueryStride, DType::Int64, {1}).values<std::int64_t>()[0], 1, queries);
  data.weights = stored.required(kWeights, DType::Float32,
                                 {thinnedSize(queries, data.queryStride), heads, levels.dim(0), kAnyLength});
  Shape withXy = data.weights.shape();
  withXy.push_back(2);
  data.locations = stored.required(kLocations, DType::Float32, withXy);
  return data;
}

}  // namespace ks
