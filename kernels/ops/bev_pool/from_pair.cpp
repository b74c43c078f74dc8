// Pooling on a stereo pair: the matching scores are each pixel's depth distribution, and its features are its
// colour and a one. The camera stands at the middle of the grid's first row, and cells are square.
#include <algorithm>
#include <cmath>

#include "kernels/core/calibration.h"
#include "kernels/harness/dense/pair.h"
#include "kernels/ops/bev_pool/op.h"
#include "kernels/stereo/stereo_match.h"

namespace ks::bev_pool {
namespace {

constexpr std::int64_t kUsualGridSide = 192;
constexpr double kMaxPoints = 12e6;
constexpr std::int64_t kFeatures = 4;
constexpr float kTemperature = 0.02F;

// The pair at the size that is run, with the camera that the parameters describe.
Arrays pairFor(Arrays pair, const Params& params) {
  Calibration camera = Calibration::of(pair);
  camera.focal = realParam(params, "focal");
  camera.baseline = realParam(params, "baseline");
  pair["calibration"] = camera.toArray();
  return shrunkPair(pair, params);
}

// A quarter beyond nine in ten of the clear matches, to two digits.
double reachOf(const Arrays& pair) {
  const Calibration camera = Calibration::of(pair);
  const Array disparities = clearDisparities(pair.at("left"), pair.at("right"));
  std::vector<double> depths;
  for (const float disparity : disparities.values<float>()) {
    if (disparity + camera.doffs >= 1) depths.push_back(camera.depthAt(disparity));
  }
  if (depths.empty()) depths.push_back(camera.focal * camera.baseline);
  std::ranges::sort(depths);
  const double reach = std::clamp(1.25 * depths[depths.size() * 9 / 10], 0.001, 1e6);
  const double scale = std::pow(10, 1 - std::floor(std::log10(reach)));
  return std::ceil(reach * scale) / scale;
}

// Each pixel's best score between two disparities, read as straight between whole ones. Where that span has
// none, it is left as it is.
void takeBest(const Array& scores, double low, double high, float* best) {
  const auto area = scores.dim(1) * scores.dim(2);
  const auto most = static_cast<double>(scores.dim(0) - 1);
  if (high < 0 || low > most) return;
  const auto take = [&](double disparity) {
    const auto* below = scores.data<float>() + std::llround(std::floor(disparity)) * area;
    const auto* above = scores.data<float>() + std::llround(std::ceil(disparity)) * area;
    const auto part = static_cast<float>(disparity - std::floor(disparity));
    for (std::int64_t i = 0; i < area; ++i)
      best[i] = std::fmax(best[i], below[i] + part * (above[i] - below[i]));
  };
  take(std::max(low, 0.0));
  take(std::min(high, most));
  for (auto whole = std::llround(std::ceil(std::max(low, 0.0)));
       static_cast<double>(whole) < std::min(high, most); ++whole)
    take(static_cast<double>(whole));
}

// [1,1,D,H,W]. What lies beyond the last bin takes its share of the softmax, and is left out.
Array depthDistribution(const Arrays& pair, std::int64_t bins, double far) {
  const Array& left = pair.at("left");
  const Calibration camera = Calibration::of(pair);
  const Array scores =
      scoreVolume(left, pair.at("right"), static_cast<int>(estimateDisparities(left, pair.at("right"))));
  const auto area = left.dim(0) * left.dim(1);
  Array depth(DType::Float32, {1, 1, bins, left.dim(0), left.dim(1)});
  auto* shares = depth.data<float>();
  std::fill_n(shares, depth.size(), -INFINITY);
  const auto disparityAt = [&](std::int64_t edge) {
    return camera.disparityAt(far * static_cast<double>(edge) / static_cast<double>(bins));
  };
#pragma omp parallel for
  for (std::int64_t bin = 0; bin < bins; ++bin)
    takeBest(scores, disparityAt(bin + 1), disparityAt(bin), shares + bin * area);
  std::vector<float> totals(area, -INFINITY);
  takeBest(scores, 0, disparityAt(bins), totals.data());
  // No score is above 1, or so far below that its exponential is nothing.
  const auto weightOf = [](float score) { return std::exp((std::max(score, -0.25F) - 1) / kTemperature); };
  for (float& total : totals) total = weightOf(total);
  for (std::int64_t i = 0; i < depth.size(); ++i)
    totals[i % area] += shares[i] = std::isfinite(shares[i]) ? weightOf(shares[i]) : 0;
  for (std::int64_t i = 0; i < depth.size(); ++i) shares[i] /= totals[i % area];
  return depth;
}

Array placesOf(const Shape& points, const Calibration& camera, const Params& params) {
  const auto width = static_cast<double>(integerParam(params, "grid_width"));
  const auto height = static_cast<double>(integerParam(params, "grid_height"));
  Array places(DType::Float32, {1, 1, points[2], points[3], points[4], 2});
  auto* place = places.data<float>();
  for (std::int64_t i = 0; i < places.size() / 2; ++i) {
    const auto bin = i / (points[3] * points[4]);
    const double ahead = (static_cast<double>(bin) + 0.5) * height / static_cast<double>(points[2]);
    *place++ = static_cast<float>((static_cast<double>(i % points[4]) - camera.cx) / camera.focal * ahead +
                                  width / 2);
    *place++ = static_cast<float>(ahead);
  }
  return places;
}

Array cellsOf(const Shape& points, const Array& places, const Params& params) {
  const auto width = integerParam(params, "grid_width");
  Array cells(DType::Int32, points);
  const auto* place = places.data<float>();
  for (std::int32_t& cell : std::span(cells.data<std::int32_t>(), cells.size())) {
    const bool inside = place[0] >= 0 && place[0] < static_cast<float>(width);
    cell = inside ? static_cast<std::int32_t>(static_cast<std::int64_t>(place[1]) * width +
                                              static_cast<std::int64_t>(place[0]))
                  : -1;
    place += 2;
  }
  return cells;
}

}  // namespace

Params BevPoolOp::resolve(const Arrays& input, Params params) const {
  const auto bins = integerParam(params, "depths");
  resolveShrink(input, params, static_cast<double>(bins), false, kMaxPoints);
  params.try_emplace("focal", std::round(Calibration::of(input).focal * 1e6) / 1e6);
  params.try_emplace("baseline", std::max(std::round(Calibration::of(input).baseline * 1e9), 1.0) / 1e9);
  params.try_emplace("grid_width", kUsualGridSide);
  params.try_emplace("grid_height", kUsualGridSide);
  const Arrays pair = pairFor(input, params);
  requireRunnableSize("depth", {bins, pair.at("left").dim(0), pair.at("left").dim(1)});
  requireRunnableSize("pooled",
                      {integerParam(params, "grid_height"), integerParam(params, "grid_width"), kFeatures});
  if (!params.contains("far")) params["far"] = reachOf(pair);
  return params;
}

Axes BevPoolOp::axesOf(const Arrays& input, const Params& params) const {
  Axes axes = imageAxes(input, params);
  axes.insert({{"C", kFeatures},
               {"D", integerParam(params, "depths")},
               {"Y", integerParam(params, "grid_height")},
               {"X", integerParam(params, "grid_width")}});
  return axes;
}

Problem BevPoolOp::problem(const Arrays& input, const Params& params) const {
  const Arrays pair = pairFor(input, params);
  const Array& left = pair.at("left");
  const Array depth = depthDistribution(pair, integerParam(params, "depths"), realParam(params, "far"));
  Array features(DType::Float32, {1, 1, left.dim(0), left.dim(1), kFeatures});
  const auto* colour = left.data<std::uint8_t>();
  auto* feature = features.data<float>();
  for (std::int64_t i = 0; i < features.size(); ++i)
    feature[i] = i % kFeatures == 3 ? 1 : static_cast<float>(*colour++) / 255;
  const Array places = placesOf(depth.shape(), Calibration::of(pair), params);
  Problem problem =
      problemOf({depth, features, cellsOf(depth.shape(), places, params), places},
                integerParam(params, "grid_height"), integerParam(params, "grid_width"), precisionOf(params));
  problem.params = params;
  problem.context = pair;
  if (!input.contains("calibration")) problem.context.erase("calibration");
  return problem;
}

}  // namespace ks::bev_pool
