#include "kernels/core/pictures/background.h"

#include <algorithm>

namespace ks {
namespace {

constexpr const char* kPoints = "cloud";
constexpr const char* kColours = "cloud_colours";
constexpr const char* kIntensity = "cloud_intensity";

constexpr const char* kPixels = "left";
constexpr const char* kImageSize = "frame";

}  // namespace

Arrays BackgroundCloud::encode() const {
  return withoutAbsent({{kPoints, points}, {kColours, colours}, {kIntensity, intensity}});
}

BackgroundCloud BackgroundCloud::decode(const ArrayReader& stored) {
  const Array points = stored.required(kPoints, DType::Float32, {kAnyLength, 3});
  return {.points = points,
          .colours = stored.optional(kColours, DType::UInt8, {points.dim(0), 3}),
          .intensity = stored.optional(kIntensity, DType::Float32, {points.dim(0)})};
}

Shape BackgroundImage::thinnedShape(const Shape& channels) const {
  Shape shape{thinnedSize(height, stride), thinnedSize(width, stride)};
  for (const auto length : channels) shape.push_back(length);
  return shape;
}

Arrays BackgroundImage::encode() const {
  return {{kPixels, pixels}, {kImageSize, Array::of<std::int64_t>({3}, {height, width, stride})}};
}

bool BackgroundImage::isIn(const ArrayPaths& paths) { return paths.contains(kPixels); }

BackgroundImage BackgroundImage::decode(const ArrayReader& stored) {
  const Array size = stored.required(kImageSize, DType::Int64, {3});
  const auto fields = size.values<std::int64_t>();
  requireValidArray(std::ranges::all_of(fields, isValidLength), kImageSize);
  BackgroundImage image{.height = fields[0], .width = fields[1], .stride = fields[2], .pixels = {}};
  image.pixels = stored.required(kPixels, DType::UInt8, image.thinnedShape({3}));
  return image;
}

}  // namespace ks
