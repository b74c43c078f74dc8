#include "profiling/pictures/maps.h"

#include <fmt/format.h>

#include <cmath>

#include "kernels/core/error.h"
#include "profiling/pictures/stored.h"

namespace ks {
namespace {

// The index of the stored pixel that is nearest to a position on the image.
std::int64_t pixelAt(const MapAnnotations::MatchingCurves& curves, double x, double y) {
  const auto nearest = [&](double position, std::size_t axis) {
    return clampedIndex((position / static_cast<double>(curves.stride)) + 0.5, curves.scores.dim(axis));
  };
  return (nearest(y, 0) * curves.scores.dim(1)) + nearest(x, 1);
}

// Shows the map and layer of the worst error if the kernel failed, and otherwise the first.
FlatPictures drawMaps(const Run& run, const Case& reference, const Case& kernel) {
  const MapSet set = MapSet::load(run, reference, kernel);
  const bool showsWorst = set.worst && isFailure(kernel.judgement.verdict);
  const StoredMap& map = set.maps.at(showsWorst ? set.worst->map : 0);
  const std::int64_t layer = showsWorst ? set.worst->layer : 0;
  const MapSpec& spec = set.specs.at(map.specIndex);
  const Array expected = layerOf(map.reference, layer);
  const Array actual = layerOf(map.kernel, layer);
  return drawComparison(
      {.quantity =
           map.kernel.dim(0) > 1 ? fmt::format("{}, {} {}", spec.title, spec.layers, layer) : spec.title,
       .unit = spec.unit,
       .reference = expected,
       .kernel = actual,
       .difference = differenceOf(expected, actual),
       .colours = coloursFor(spec, expected)},
      kernel);
}

}  // namespace

const PictureKind kMapsPicture{.specView = MapArrays::kSpecView, .drawFlat = drawMaps};

StoredMap::Cell StoredMap::cellAt(double x, double y) const {
  const auto size = static_cast<double>(side());
  return {clampedIndex((x + 0.5) / size, kernel.dim(2)), clampedIndex((y + 0.5) / size, kernel.dim(1))};
}

MapSet MapSet::load(const Run& run, const Case& reference, const Case& kernel) {
  RunArrays arrays(run);
  const MapArrays actual = MapArrays::decode(arrays.pictureOf(kernel));
  const MapArrays expected = MapArrays::decode(arrays.pictureOf(reference));
  const auto curvesShape = [](const MapArrays& side) {
    return side.annotations.curves ? side.annotations.curves->scores.shape() : Shape();
  };
  requireSameSizes(expected.maps.size() == actual.maps.size() &&
                   curvesShape(expected) == curvesShape(actual));
  MapSet set{.specs = run.specOf(kernel).maps,
             .maps = {},
             .worst = actual.worst,
             .image = actual.image.value_or(BackgroundImage()),
             .referenceAnnotations = expected.annotations,
             .kernelAnnotations = actual.annotations};
  for (std::size_t i = 0; i < actual.maps.size(); ++i) {
    const MapArrays::Map& map = actual.maps[i];
    if (map.specIndex >= set.specs.size())
      throw InputError(fmt::format("the run holds a map that the spec of {} does not list", kernel.op));
    requireSameSizes(expected.maps[i].values.shape() == map.values.shape());
    set.maps.push_back({.specIndex = map.specIndex,
                        .height = map.height,
                        .width = map.width,
                        .cellPixels = map.cellPixels,
                        .stride = map.stride,
                        .reference = expected.maps[i].values,
                        .kernel = map.values,
                        .errors = map.errors});
  }
  return set;
}

std::vector<std::size_t> MapSet::levelsOf(std::size_t specIndex) const {
  std::vector<std::size_t> levels;
  for (std::size_t i = 0; i < maps.size(); ++i) {
    if (maps[i].specIndex == specIndex) levels.push_back(i);
  }
  return levels;
}

std::vector<double> MapSet::curveAt(double x, double y, bool ofKernel) const {
  const auto& curves = annotations(ofKernel).curves;
  if (!curves) return {};
  const auto count = curves->scores.dim(2);
  std::vector<double> scores;
  for (const std::uint8_t step :
       curves->scores.values<std::uint8_t>().subspan(pixelAt(*curves, x, y) * count, count))
    scores.push_back(std::lerp(curves->low, curves->high, step / 255.0));
  return scores;
}

float MapSet::groundTruthAt(double x, double y) const {
  const auto& curves = kernelAnnotations.curves;
  return curves && curves->groundTruth ? curves->groundTruth.values<float>()[pixelAt(*curves, x, y)] : NAN;
}

ColourMap coloursFor(const MapSpec& spec, const Array& values) {
  std::vector<float> shown(values.values<float>().begin(), values.values<float>().end());
  if (spec.style != "size" && spec.style != "log")
    return {Ramp::Depth, percentile(shown, 0.01), percentile(shown, 0.99)};
  std::erase(shown, 0.0F);
  if (spec.style == "size") return {Ramp::Heat, 0, percentile(shown, 0.98)};
  const float high = percentile(shown, 0.998);
  return {Ramp::Heat, high / 1e4F, high, true};
}

Array layerOf(const Array& map, std::int64_t layer) {
  return map.taken(std::array{layer}).reshaped({map.dim(1), map.dim(2)});
}

Array differenceOf(const Array& a, const Array& b) {
  Array difference(DType::Float32, a.shape());
  std::ranges::transform(
      a.values<float>(), b.values<float>(), difference.data<float>(), [](float x, float y) {
        return std::isnan(x) != std::isnan(y) ? INFINITY : std::fmax(std::abs(x - y), 0.0F);
      });
  return difference;
}

}  // namespace ks
