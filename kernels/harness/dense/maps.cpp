#include "kernels/harness/dense/maps.h"

#include <algorithm>
#include <cmath>

#include "kernels/common/launcher.h"
#include "kernels/core/precision.h"
#include "kernels/harness/error_tally.h"

namespace ks {
namespace {

constexpr std::int64_t kMaxCells = 360'000;
constexpr std::int64_t kMaxImagePixels = 480'000;

// Reduces each `stride` x `stride` square of [layers,h,w] to its middle value, or with `worst` to its
// largest.
Array pooled(const Array& map, std::int64_t stride, bool worst) {
  const auto height = map.dim(1);
  const auto width = map.dim(2);
  Array result(DType::Float32, {map.dim(0), divideUp(height, stride), divideUp(width, stride)});
  auto* to = result.data<float>();
  for (std::int64_t layer = 0; layer < map.dim(0); ++layer) {
    const auto* from = map.data<float>() + layer * height * width;
    for (std::int64_t top = 0; top < height; top += stride) {
      const auto bottom = std::min(top + stride, height);
      for (std::int64_t left = 0; left < width; left += stride, ++to) {
        const auto right = std::min(left + stride, width);
        *to = from[(top + bottom - 1) / 2 * width + (left + right - 1) / 2];
        for (auto y = top; y < bottom && worst; ++y)
          *to = std::max(*to, *std::max_element(from + y * width + left, from + y * width + right));
      }
    }
  }
  return result;
}

}  // namespace

std::int64_t strideFor(std::int64_t height, std::int64_t width, std::int64_t maxPixels) {
  std::int64_t stride = 1;
  while (divideUp(height, stride) * divideUp(width, stride) > std::max<std::int64_t>(maxPixels, 1)) ++stride;
  return stride;
}

BackgroundImage backgroundOf(const Array& left, bool full) {
  const auto stride = full ? 1 : strideFor(left.dim(0), left.dim(1), kMaxImagePixels);
  return {.height = left.dim(0), .width = left.dim(1), .stride = stride, .pixels = left.thinned(stride)};
}

Arrays inputPortArrays(const OpSpec& spec, const Problem& problem) {
  Arrays arrays;
  for (std::size_t port = 0; port < spec.inputs.size(); ++port) {
    if (problem.inputs[port]) arrays["input_" + spec.inputs[port].name] = widened(problem.inputs[port]);
  }
  return arrays;
}

Maps::Grid Maps::square(std::int64_t layers, std::int64_t cells) {
  const std::int64_t width = std::llround(std::ceil(std::sqrt(cells)));
  return {layers, divideUp(cells, width), width};
}

std::size_t Maps::add(const std::string& name, Grid grid) {
  const Shape shape{grid.layers, grid.height, grid.width};
  Array values(DType::Float32, shape);
  std::fill_n(values.data<float>(), values.size(), NAN);
  const std::size_t specIndex = std::ranges::find(spec_.maps, name, &MapSpec::name) - spec_.maps.begin();
  maps_.push_back({specIndex, grid, values, Array(DType::Float32, shape)});
  return maps_.size() - 1;
}

void Maps::fold(std::size_t port, const std::function<Cell(std::int64_t)>& locate) {
  const auto actual = outputs_[port].values<float>();
  const auto expected = exact_[port].values.values<double>();
  const auto tolerances = exact_[port].tolerances.values<float>();
  struct Sum {
    double squares = 0;
    float last = 0;
    int count = 0;
  };
  std::vector<std::vector<Sum>> sums(maps_.size());
  std::vector<float*> errors(maps_.size());
  for (std::int64_t i = 0; i < std::ssize(actual); ++i) {
    const Cell cell = locate(i);
    Map& map = maps_[cell.map];
    if (sums[cell.map].empty()) {
      sums[cell.map].resize(map.values.size());
      errors[cell.map] = map.errors.data<float>();
    }
    const auto at = (cell.layer * map.grid.height + cell.y) * map.grid.width + cell.x;
    if (Sum& sum = sums[cell.map][at]; cell.shown)
      sum = {sum.squares + static_cast<double>(actual[i]) * actual[i], actual[i], sum.count + 1};
    const double error = shareOfTolerance(expected[i], actual[i], tolerances[i]);
    errors[cell.map][at] = std::max(errors[cell.map][at], static_cast<float>(error));
    if (error <= (worst_ ? worst_->errorOverTolerance : 0)) continue;
    worst_ = {.map = cell.map,
              .layer = cell.layer,
              .y = cell.y,
              .x = cell.x,
              .errorOverTolerance = error,
              .expected = expected[i],
              .actual = actual[i]};
  }
  for (std::size_t map = 0; map < maps_.size(); ++map) {
    std::ranges::transform(sums[map], maps_[map].values.data<float>(), [](const Sum& sum) {
      if (sum.count == 0) return NAN;
      return sum.count == 1 ? sum.last : static_cast<float>(std::sqrt(sum.squares));
    });
  }
}

void Maps::addBeside(std::size_t map, const std::string& name, const Array& values) {
  const std::size_t added = add(name, maps_[map].grid);
  maps_[added].errors = maps_[map].errors;
  setValues(added, values);
}

void Maps::setValues(std::size_t map, const Array& values) {
  maps_[map].values = values.reshaped(maps_[map].values.shape());
}

Arrays Maps::store(bool full) const {
  std::int64_t cells = 0;
  for (const auto& map : maps_) cells += map.values.size();
  const auto stride =
      full ? 1 : static_cast<std::int64_t>(std::ceil(std::sqrt(static_cast<double>(cells) / kMaxCells)));
  MapArrays picture{.maps = {}, .worst = worst_, .image = {}, .annotations = annotations};
  for (const auto& [specIndex, grid, values, errors] : maps_) {
    picture.maps.push_back({.specIndex = specIndex,
                            .height = grid.height,
                            .width = grid.width,
                            .cellPixels = grid.cell,
                            .stride = stride,
                            .values = pooled(values, stride, false),
                            .errors = pooled(errors, stride, true)});
  }
  if (onImage() > 0) picture.image = backgroundOf(problem_.context.at("left"), full);
  Arrays arrays = picture.encode();
  if (full) arrays.merge(inputPortArrays(spec_, problem_));
  return arrays;
}

}  // namespace ks
