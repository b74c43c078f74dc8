#include <algorithm>
#include <cmath>

#include "kernels/core/precision.h"
#include "kernels/harness/dense/maps.h"
#include "kernels/harness/error_tally.h"
#include "profiling/worker/user_code/drawn_outputs.h"
#include "profiling/worker/user_code/real_inputs.h"

namespace ks {
namespace {

constexpr std::int64_t kMaxLayers = 8;

// An output whose data-dependent length is wrong is cut short, or filled up with NaN.
Array inShapeOf(const Array& expected, const Array& output) {
  Array floats = castTo(output, DType::Float32);
  if (floats.shape() == expected.shape()) return floats;
  Array fitted(DType::Float32, expected.shape());
  std::fill_n(fitted.data<float>(), fitted.size(), NAN);
  std::copy_n(floats.data<float>(), std::min(floats.size(), fitted.size()), fitted.data<float>());
  return fitted;
}

// [H,W,3] uint8. Captured tensors may be in any range.
Array pixelsOf(const Array& image) {
  const auto values = image.values<float>();
  float low = 0;
  float high = 1;
  for (const float value : values) {
    if (std::isfinite(value)) std::tie(low, high) = std::pair(std::min(low, value), std::max(high, value));
  }
  Array pixels(DType::UInt8, {image.dim(0), image.dim(1), 3});
  auto* to = pixels.data<std::uint8_t>();
  for (std::int64_t i = 0; i < pixels.size(); ++i) {
    const float value = values[(i / 3 * image.dim(2)) + (i % 3 % image.dim(2))];
    to[i] = static_cast<std::uint8_t>(clampedIndex(0.5 + (255 * (value - low) / (high - low)), 256));
  }
  return pixels;
}

// The position of the image's rows in an output that has its rows and then its columns.
std::optional<std::size_t> imageRowsIn(const OpSpec& spec, const PortSpec& output) {
  const auto background = findBackground(spec);
  if (!background) return std::nullopt;
  const PortSpec& image = spec.inputs[*background];
  const DataAxes axes = dataAxesOf(spec, image);
  const auto row = output.findAxis(image.axes[axes.row].name);
  const bool fits = axes.column && row && *row + 1 < output.axes.size() &&
                    output.axes[*row + 1].name == image.axes[*axes.column].name;
  return fits ? row : std::nullopt;
}

// For each pixel of the first item, the channel that holds its least or its largest value.
Array extremeChannels(const Array& output, const Entries& pixels, bool largest) {
  Array places(DType::Float32, {pixels.count});
  const auto values = output.values<float>();
  for (std::int64_t pixel = 0; pixel < pixels.count; ++pixel) {
    std::int64_t best = 0;
    for (std::int64_t k = 1; k < pixels.width(); ++k) {
      const float gain = values[pixels.element(pixel, k)] - values[pixels.element(pixel, best)];
      if (largest ? gain > 0 : gain < 0) best = k;
    }
    places.data<float>()[pixel] = static_cast<float>(best);
  }
  return places;
}

// The axes from `row` on are the image's. A few channels are layers, and more are reduced to their norm.
void foldOverChannels(Maps& maps, const EntryPairing& op, std::size_t port, std::size_t row, bool isOnImage) {
  const Drawing drawing = op.roles.of(port).drawing;
  Shape shape = maps.output(port).shape();
  const std::int64_t width = shape[row + 1];
  shape[row] *= width;
  shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(row) + 1);
  const Entries pixels(shape, row, row > 0 && hasBatchAxis(op.spec, op.spec.outputs[port]) ? 1 : 0);
  const std::int64_t layers = drawing == Drawing::Image && pixels.width() <= kMaxLayers ? pixels.width() : 1;
  const auto map =
      maps.add(op.spec.outputs[port].name, {layers, pixels.count / width, width, isOnImage ? 1 : 0});
  maps.fold(port, [&](std::int64_t i) {
    const std::int64_t pixel = i / pixels.inner % pixels.count;
    const std::int64_t plane = i / pixels.inner / pixels.count;
    const std::int64_t channel = (plane % pixels.outer * pixels.inner) + (i % pixels.inner);
    return Maps::Cell{map, channel % layers, pixel / width, pixel % width, plane < pixels.outer};
  });
  if (drawing != Drawing::Image)
    maps.setValues(map, extremeChannels(maps.output(port), pixels, drawing == Drawing::ArgMax));
}

// The last two axes are the map's rows and columns. A strip that is too thin to see is wrapped into a square.
void foldLastAxes(Maps& maps, const OpSpec& spec, std::size_t port) {
  const Array& output = maps.output(port);
  const Shape& shape = output.shape();
  Maps::Grid grid{1, shape.size() > 1 ? shape[shape.size() - 2] : 1, shape.back()};
  if (std::max(grid.height, grid.width) > 16 * std::min(grid.height, grid.width))
    grid = Maps::square(1, output.size());
  const auto area = grid.height * grid.width;
  grid.layers = std::clamp<std::int64_t>(output.size() / area, 1, kMaxLayers);
  const auto map = maps.add(spec.outputs[port].name, grid);
  maps.fold(port, [&](std::int64_t i) {
    return Maps::Cell{map, i / area % grid.layers, i % area / grid.width, i % grid.width,
                      i / area < grid.layers};
  });
}

bool isBeyondTolerance(const Exact& exact, const Array& output) {
  const auto expected = exact.values.values<double>();
  const auto tolerances = exact.tolerances.values<float>();
  const auto actual = output.values<float>();
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (shareOfTolerance(expected[i], actual[i], tolerances[i]) > 1) return true;
  }
  return false;
}

}  // namespace

DrawnArrays drawImages(const OutputsToDraw& given) {
  const auto& [spec, roles, exact] = given.expected;
  Problem problem = given.problem;
  if (const auto image = findBackground(spec); image && dataAxesOf(spec, spec.inputs[*image]).column)
    problem.context["left"] = pixelsOf(firstItemOf(spec, *image, problem.inputs[*image]));
  Outputs floats(spec.returnedOutputs());
  Maps maps(spec, problem, floats, exact);
  DrawnArrays drawn;
  for (std::size_t port = 0; port < floats.size(); ++port) {
    if (roles.of(port).is3d() || exact[port].values.size() == 0) continue;
    floats[port] = inShapeOf(exact[port].values, given.outputs[port]);
    if (const auto row = imageRowsIn(spec, spec.outputs[port]);
        row || roles.of(port).drawing != Drawing::Image) {
      foldOverChannels(maps, given.expected, port, row.value_or(floats[port].shape().size() - 2),
                       row.has_value());
    } else {
      foldLastAxes(maps, spec, port);
    }
    drawn.hasErrors = drawn.hasErrors || isBeyondTolerance(exact[port], floats[port]);
  }
  if (std::ranges::any_of(floats, [](const Array& output) { return static_cast<bool>(output); }))
    drawn.arrays = maps.store(given.full);
  return drawn;
}

}  // namespace ks
