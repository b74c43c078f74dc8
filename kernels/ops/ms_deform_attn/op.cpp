// Attention on a stereo pair: each left pixel is a query that looks at its four best matches in the right
// image, so the output is the right view warped onto the left.
#include "kernels/ops/ms_deform_attn/op.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"
#include "kernels/core/pictures/attention_arrays.h"
#include "kernels/core/warped_view.h"
#include "kernels/harness/dense/maps.h"
#include "kernels/harness/dense/pair.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/ms_deform_attn/launchers.h"
#include "kernels/stereo/stereo_match.h"

namespace ks::ms_deform_attn {
namespace {

// With these limits a run of four variants on any pair packs to under 15 MB.
constexpr std::int64_t kMaxWholeOutputPixels = 180'000;
constexpr std::int64_t kMaxThinnedOutputPixels = 120'000;

std::int64_t strideFor(const Array& image, std::int64_t maxPixels) {
  return ks::strideFor(image.dim(0), image.dim(1), maxPixels);
}

// Averages the image over each of the level's pixels. The x channel is the centre's, in the finest level's
// pixels.
float* fillLevel(const Array& image, Level level, float* value) {
  const auto height = image.dim(0);
  const auto width = image.dim(1);
  const auto* colours = image.data<std::uint8_t>();
  for (std::int64_t row = 0; row < level.height; ++row) {
    for (std::int64_t column = 0; column < level.width; ++column, value += warped::kChannels) {
      float area = 0;
      for (auto y = row * height / level.height; y < divideUp((row + 1) * height, level.height); ++y) {
        for (auto x = column * width / level.width; x < divideUp((column + 1) * width, level.width); ++x) {
          for (int c = 0; c < 3; ++c) value[c] += static_cast<float>(colours[(y * width + x) * 3 + c]);
          ++area;
        }
      }
      for (int c = 0; c < 3; ++c) value[c] /= 255 * area;
      const double pixelWidth = static_cast<double>(width) / static_cast<double>(level.width);
      value[warped::kX] = static_cast<float>((static_cast<double>(column) + 0.5) * pixelWidth - 0.5);
      value[warped::kOne] = 1;
    }
  }
  return value;
}

std::array<float, kMatches> softmax(const std::array<float, kMatches>& scores, float temperature) {
  std::array<float, kMatches> weights{};
  float total = 0;
  for (int k = 0; k < kMatches; ++k) total += weights[k] = std::exp((scores[k] - scores[0]) / temperature);
  for (float& weight : weights) weight /= total;
  return weights;
}

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<AttentionOp>();
  op->kernels = KS_VARIANTS_OF(ms_deform_attn);
  return op;
}

Problem blankProblem(const Sizes& sizes) {
  std::vector<std::int64_t> shapes;
  std::int64_t pixels = 0;
  for (const auto& level : sizes.levels) {
    shapes.insert(shapes.end(), {level.height, level.width});
    pixels += level.height * level.width;
  }
  const auto levels = std::ssize(sizes.levels);
  requireRunnableSize("locations", {sizes.batch, sizes.queries, sizes.heads, levels, sizes.points, 2});
  return {
      .params = {},
      .inputs = {Array(DType::Float32, {sizes.batch, pixels, sizes.heads, sizes.channels}),
                 Array::of({levels, 2}, shapes),
                 Array(DType::Float32, {sizes.batch, sizes.queries, sizes.heads, levels, sizes.points, 2}),
                 Array(DType::Float32, {sizes.batch, sizes.queries, sizes.heads, levels, sizes.points})},
      .outputs = {{DType::Float32, {sizes.batch, sizes.queries, sizes.heads * sizes.channels}}},
      .context = {}};
}

Params AttentionOp::resolve(const Arrays& input, Params params) const {
  const Array& left = input.at("left");
  if (!params.contains("disparities")) params["disparities"] = estimateDisparities(left, input.at("right"));
  if (const auto disparities = integerParam(params, "disparities"); disparities > left.dim(1)) {
    throw InputError(
        fmt::format("disparities is {}, but the images are only {} pixels wide", disparities, left.dim(1)));
  }
  return params;
}

Axes AttentionOp::axesOf(const Arrays& input, const Params& params) const {
  const double pixels = imageAxes(input, params).at("N");
  return {{"Q", pixels},
          {"P", pixels * 4 / 3},
          {"C", warped::kChannels},
          {"heads*C", warped::kChannels},
          {"L", integerParam(params, "levels")},
          {"K", kMatches}};
}

Problem AttentionOp::problem(const Arrays& input, const Params& params) const {
  const Array& right = input.at("right");
  const auto height = right.dim(0);
  const auto width = right.dim(1);
  Sizes sizes{1, height * width, 1, warped::kChannels, kMatches, {}};
  std::vector<float> shares;
  float allShares = 0;
  for (std::int64_t level = 0; level < integerParam(params, "levels"); ++level) {
    sizes.levels.push_back({divideUp(height, 1L << level), divideUp(width, 1L << level)});
    allShares += shares.emplace_back(std::pow(warped::kLevelFalloff, static_cast<float>(level)));
  }
  Problem problem = blankProblem(sizes);
  problem.params = params;
  problem.context = input;
  problem.context.erase("calibration");
  auto* value = problem.inputs[kValue].data<float>();
  for (const auto& level : sizes.levels) value = fillLevel(right, level, value);

  const auto matches =
      matchRows(input.at("left"), right, static_cast<int>(integerParam(params, "disparities")));
  const auto temperature = static_cast<float>(std::get<double>(params.at("temperature")));
  auto* location = problem.inputs[kLocations].data<float>();
  auto* weight = problem.inputs[kWeights].data<float>();
  auto* shownMatch =
      (problem.context["matches"] = Array(DType::UInt16, {height, width, kMatches})).data<std::uint16_t>();
  auto* shownWeight =
      (problem.context["weights"] = Array(DType::UInt8, {height, width, kMatches})).data<std::uint8_t>();
  std::vector<float> received(matches.size());
  for (std::int64_t pixel = 0; pixel < std::ssize(matches); ++pixel) {
    const auto& match = matches[pixel];
    const auto weights = softmax(match.score, temperature);
    const std::int64_t row = pixel / width;
    for (const float share : shares) {
      for (int k = 0; k < kMatches; ++k) {
        *location++ =
            (static_cast<float>(pixel % width - match.disparity[k]) + 0.5F) / static_cast<float>(width);
        *location++ = (static_cast<float>(row) + 0.5F) / static_cast<float>(height);
        *weight++ = weights[k] * share / allShares;
      }
    }
    for (int k = 0; k < kMatches; ++k) {
      *shownMatch++ = match.disparity[k];
      *shownWeight++ = static_cast<std::uint8_t>(std::lround(weights[k] * 255));
      received[pixel - match.disparity[k]] += weights[k];
    }
  }
  problem.context["received"] = Array::adopt({height, width}, std::move(received));
  return inPrecision(std::move(problem), precisionOf(params), {kValue});
}

Metrics AttentionOp::metrics(const Problem& problem, const Outputs& outputs) const {
  if (!problem.context.contains("truth")) return {};
  const Array& truth = problem.context.at("truth");
  const auto* output = outputs[0].data<float>();
  double known = 0;
  double bad = 0;
  std::int64_t pixel = 0;
  for (const float expected : truth.values<float>()) {
    if (!std::isnan(expected)) {
      const float disparity = warped::disparity(output + pixel * warped::kChannels, pixel % truth.dim(1));
      ++known;
      if (!(std::abs(disparity - expected) <= 2)) ++bad;
    }
    ++pixel;
  }
  return known == 0 ? Metrics() : Metrics{{"bad2", bad / known}};
}

StoredArrays AttentionOp::keep(const Problem& problem, const Outputs& outputs, bool full) const {
  if (!problem.context.contains("left")) return keepCaptured(problem, outputs, full);
  const Array& left = problem.context.at("left");
  const BackgroundImage background = backgroundOf(left, full);
  const auto thinnedLikeLeft = [&](const char* name) {
    return problem.context.contains(name) ? problem.context.at(name).thinned(background.stride) : Array();
  };
  const StereoAttentionArrays picture{.left = background,
                                      .right = thinnedLikeLeft("right"),
                                      .groundTruth = thinnedLikeLeft("truth"),
                                      .matchDisparities = thinnedLikeLeft("matches"),
                                      .matchWeights = thinnedLikeLeft("weights"),
                                      .receivedWeights = thinnedLikeLeft("received")};
  StoredArrays kept{.outputs = outputs, .view = picture.encode()};
  if (full) kept.view.merge(inputPortArrays(spec, problem));
  if (!full && strideFor(left, kMaxWholeOutputPixels) > 1) {
    kept.strides = {strideFor(left, kMaxThinnedOutputPixels)};
    const Array thinned =
        outputs[0].reshaped({left.dim(0), left.dim(1), warped::kChannels}).thinned(kept.strides[0]);
    kept.outputs = {thinned.reshaped({1, thinned.dim(0) * thinned.dim(1), warped::kChannels})};
  }
  return kept;
}

}  // namespace ks::ms_deform_attn
