#include "kernels/harness/dense/pair.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/calibration.h"
#include "kernels/core/error.h"

namespace ks {
namespace {

Array shrunkImage(const Array& image, std::int64_t shrink) {
  Array small(DType::UInt8, {image.dim(0) / shrink, image.dim(1) / shrink, 3});
  const auto* from = image.data<std::uint8_t>();
  auto* to = small.data<std::uint8_t>();
  const auto width = small.dim(1);
  for (std::int64_t i = 0; i < small.size(); ++i) {
    const auto* corner = from + (i / 3 / width * image.dim(1) + i / 3 % width) * shrink * 3 + i % 3;
    std::int64_t sum = shrink * shrink / 2;
    for (std::int64_t part = 0; part < shrink * shrink; ++part)
      sum += corner[(part / shrink * image.dim(1) + part % shrink) * 3];
    to[i] = static_cast<std::uint8_t>(sum / (shrink * shrink));
  }
  return small;
}

// Takes each block's middle pixel, since a mean across a depth edge is the disparity of neither side.
Array shrunkTruth(const Array& truth, std::int64_t shrink) {
  Array small(DType::Float32, {truth.dim(0) / shrink, truth.dim(1) / shrink});
  auto* to = small.data<float>();
  for (std::int64_t y = 0; y < small.dim(0); ++y) {
    const auto* row = truth.data<float>() + (y * shrink + shrink / 2) * truth.dim(1);
    for (std::int64_t x = 0; x < small.dim(1); ++x)
      *to++ = row[x * shrink + shrink / 2] / static_cast<float>(shrink);
  }
  return small;
}

}  // namespace

Arrays shrunkPair(const Arrays& pair, const Params& params) {
  const auto shrink = integerParam(params, "shrink");
  const auto scale = 1 / static_cast<double>(shrink);
  const auto [focal, cx, cy, doffs, baseline] = Calibration::of(pair);
  const Calibration camera{focal * scale, (cx + 0.5) * scale - 0.5, (cy + 0.5) * scale - 0.5, doffs * scale,
                           baseline};
  Arrays small{{"left", shrunkImage(pair.at("left"), shrink)},
               {"right", shrunkImage(pair.at("right"), shrink)},
               {"calibration", camera.toArray()}};
  if (pair.contains("truth")) small["truth"] = shrunkTruth(pair.at("truth"), shrink);
  return small;
}

void resolveShrink(const Arrays& pair, Params& params, double perPixel, bool alongRows, double maxElements) {
  const Array& left = pair.at("left");
  const auto side = std::min(left.dim(0), left.dim(1));
  const double excess = static_cast<double>(left.dim(0) * left.dim(1)) * perPixel / maxElements;
  const auto least = static_cast<std::int64_t>(std::ceil(alongRows ? std::cbrt(excess) : std::sqrt(excess)));
  params.try_emplace("shrink", std::clamp<std::int64_t>(least, 1, side));
  if (integerParam(params, "shrink") > side) {
    throw InputError(fmt::format("shrink is {}, but the images are only {} × {}",
                                 integerParam(params, "shrink"), left.dim(1), left.dim(0)));
  }
}

Axes imageAxes(const Arrays& pair, const Params& params) {
  const auto shrink = params.contains("shrink") ? integerParam(params, "shrink") : 1;
  const auto height = pair.at("left").dim(0) / shrink;
  const auto width = pair.at("left").dim(1) / shrink;
  return {{"H", height}, {"W", width}, {"N", height * width}};
}

void requireRunnableSize(const char* name, const Shape& shape) {
  if (const auto elements = byteCount(DType::UInt8, shape); elements > std::size_t{1} << 30U)
    throw InputError(fmt::format(
        "'{}' would be {}, which alone needs {:.1f} GB of memory in float32, and the limit is 2^30 elements",
        name, toString(shape), 4 * static_cast<double>(elements) / 1e9));
}

}  // namespace ks
