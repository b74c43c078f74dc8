#include "profiling/pictures/maps.h"

#include <fmt/format.h>

#include <cmath>

#include "kernels/core/error.h"
#include "kernels/core/precision.h"
#include "profiling/pictures/stored.h"

namespace ks {
namespace {

void requireSound(bool sound, const char* name) {
  if (!sound) throw InputError(fmt::format("the run's array '{}' is damaged", name));
}

bool isSize(std::int64_t size) { return size >= 1 && size <= (1 << 30); }

std::int64_t within(double index, std::int64_t size) {
  return static_cast<std::int64_t>(std::fmin(std::fmax(index, 0), static_cast<double>(size - 1)));
}

std::optional<MapSet::Worst> worstOf(const Run& run, const Case& row, const std::vector<StoredMap>& maps) {
  if (!row.view.contains("worst")) return {};
  const Array array = stored(run, row.view, "worst", DType::Float64, {7});
  const auto values = array.values<double>();
  const std::size_t index = within(values[0], std::ssize(maps));
  const StoredMap& map = maps[index];
  return MapSet::Worst{
      index,
      within(values[1], map.kernel.dim(0)),
      {within(values[3], map.width) / map.stride, within(values[2], map.height) / map.stride},
      values[4],
      values[5],
      values[6]};
}

}  // namespace

StoredMap::Cell StoredMap::cellAt(double x, double y) const {
  const auto size = static_cast<double>(side());
  return {within((x + 0.5) / size, kernel.dim(2)), within((y + 0.5) / size, kernel.dim(1))};
}

MapSet MapSet::load(const Run& run, const Case& reference, const Case& kernel) {
  MapSet set;
  set.kinds = run.specOf(kernel).maps;
  if (kernel.view.contains("left")) {
    const Array frame = stored(run, kernel.view, "frame", DType::Int64, {3});
    const auto sizes = frame.values<std::int64_t>();
    requireSound(std::ranges::all_of(sizes, isSize), "frame");
    set.imageHeight = sizes[0];
    set.imageWidth = sizes[1];
    set.imageStride = sizes[2];
    set.image = stored(run, kernel.view, "left", DType::UInt8,
                       {thinnedSize(sizes[0], sizes[2]), thinnedSize(sizes[1], sizes[2]), 3});
  }
  const Array layout = stored(run, kernel.view, "layout", DType::Int64, {kAny, 5});
  for (std::int64_t i = 0; i < layout.dim(0); ++i) {
    const auto row = layout.values<std::int64_t>().subspan(5 * i, 5);
    requireSound(row[0] >= 0 && row[0] < std::ssize(set.kinds) && isSize(row[1]) && isSize(row[2]) &&
                     isSize(row[4]) && (row[3] == 0 || (isSize(row[3]) && set.image)),
                 "layout");
    const std::string name = fmt::format("map_{}", i);
    const Array values = stored(run, kernel.view, name, DType::Float32,
                                {kAny, thinnedSize(row[1], row[4]), thinnedSize(row[2], row[4])});
    set.maps.push_back(
        {static_cast<std::size_t>(row[0]), row[1], row[2], row[3], row[4],
         stored(run, reference.view, name, DType::Float32, values.shape()), values,
         widened(stored(run, kernel.view, fmt::format("errors_{}", i), DType::Float16, values.shape()))});
  }
  set.worst = worstOf(run, kernel, set.maps);
  if (kernel.view.contains("ground")) {
    const Array ground = stored(run, kernel.view, "ground", DType::Float64, {2});
    set.ground = {ground.values<double>()[0], ground.values<double>()[1] != 0};
  }
  set.loadCharts(run, reference, 0);
  set.loadCharts(run, kernel, 1);
  requireSound(set.curves_[0].steps.shape() == set.curves_[1].steps.shape(), "curves");
  return set;
}

void MapSet::loadCharts(const Run& run, const Case& row, std::size_t side) {
  if (row.view.contains("errors_by_input"))
    errorsByInput[side] = stored(run, row.view, "errors_by_input", DType::Float32, {kAny, 3});
  if (!row.view.contains("curves")) return;
  const Array scale = stored(run, row.view, "curve_scale", DType::Float64, {3});
  const Array steps = stored(run, row.view, "curves", DType::UInt8, {kAny, kAny, kAny});
  curves_[side] = {steps, scale.values<double>()[0], scale.values<double>()[1], scale.values<double>()[2]};
  if (row.view.contains("curve_truth"))
    truth_ = stored(run, row.view, "curve_truth", DType::Float32, {steps.dim(0), steps.dim(1)});
}

std::vector<std::size_t> MapSet::levelsOf(std::size_t kind) const {
  std::vector<std::size_t> levels;
  for (std::size_t i = 0; i < maps.size(); ++i) {
    if (maps[i].kind == kind) levels.push_back(i);
  }
  return levels;
}

std::int64_t MapSet::Curves::indexAt(double x, double y) const {
  return within(y / stride + 0.5, steps.dim(0)) * steps.dim(1) + within(x / stride + 0.5, steps.dim(1));
}

std::vector<double> MapSet::curveAt(double x, double y, bool ofKernel) const {
  const Curves& curves = curves_[ofKernel ? 1 : 0];
  const auto count = curves.steps.dim(2);
  std::vector<double> scores;
  for (const std::uint8_t step :
       curves.steps.values<std::uint8_t>().subspan(curves.indexAt(x, y) * count, count))
    scores.push_back(std::lerp(curves.low, curves.high, step / 255.0));
  return scores;
}

float MapSet::truthAt(double x, double y) const {
  return truth_ ? truth_.values<float>()[curves_[1].indexAt(x, y)] : NAN;
}

ColourMap coloursFor(const MapSpec& kind, const Array& values) {
  std::vector<float> shown(values.values<float>().begin(), values.values<float>().end());
  if (kind.style != "size" && kind.style != "log")
    return {Ramp::Depth, percentile(shown, 0.01), percentile(shown, 0.99)};
  std::erase(shown, 0.0F);
  if (kind.style == "size") return {Ramp::Heat, 0, percentile(shown, 0.98)};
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
