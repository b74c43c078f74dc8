#include "profiling/pictures/flat.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profiling/pictures/stored.h"

namespace ks {
namespace {

constexpr std::int64_t kWidth = kFlatPictureWidth;

// Shrinks an image by max pooling, so that a single wrong element stays visible.
Array maxPooled(const Array& values) {
  const std::int64_t height = values.dim(0), width = values.dim(1);
  const std::int64_t stride = 1 + (std::max(height, width) / kWidth);
  Array largest(DType::Float32, {thinnedSize(height, stride), thinnedSize(width, stride)});
  for (std::int64_t i = 0; i < values.size(); ++i) {
    float& cell = largest.data<float>()[(i / width / stride * largest.dim(1)) + (i % width / stride)];
    cell = std::fmax(cell, values.data<float>()[i]);
  }
  return largest;
}

}  // namespace

FlatPictures drawComparison(const ComparedImages& images, const Case& row) {
  const ColourMap& colours = images.colours;
  const std::string unit = images.unit.empty() ? "" : " " + images.unit;
  FlatPictures pictures{{fmt::format("Reference: {}, from {:.3g} (dark) to {:.3g}{}", images.quantity,
                                     colours.low, colours.high, unit),
                         colours.paint(images.reference)}};
  if (row.isReference()) return pictures;
  const Array pooled = maxPooled(images.difference);
  const float largest = std::ranges::max(pooled.values<float>());
  pictures.push_back({"Kernel: " + row.variant + (largest == 0 ? ", with no difference" : ""),
                      colours.paint(images.kernel)});
  if (largest == 0) return pictures;
  const ColourMap heat{Ramp::Heat, 0, percentile(images.difference.values<float>(), 1)};
  pictures.push_back({fmt::format("Difference, up to {:.3g}{}", largest, unit), heat.paint(pooled)});
  return pictures;
}

TopView::TopView(const Array& cloud) : image_(DType::UInt8, {kWidth, kWidth, 3}) {
  for (int axis = 0; axis < 2; ++axis) {
    std::vector<float> along;
    for (const Position& position : positionsIn(cloud)) along.push_back(position[axis]);
    middle_[axis] = (percentile(along, 0.005) + percentile(along, 0.995)) / 2;
    side_ = std::max(side_, 2.3F * (percentile(along, 0.995) - middle_[axis]));
  }
  std::fill_n(image_.data<std::uint8_t>(), image_.size(), 20);
  mark(cloud, {70, 84, 124}, 0);
}

TopView& TopView::mark(const Array& positions, Rgb colour, int radius) {
  for (const Position& position : positionsIn(positions)) {
    const float x = (((position[0] - middle_[0]) / side_) + 0.5F) * kWidth;
    const float y = (((middle_[1] - position[1]) / side_) + 0.5F) * kWidth;
    if (std::isnan(x + y) || std::min(x, y) < static_cast<float>(radius) ||
        std::max(x, y) >= static_cast<float>(kWidth - radius))
      continue;
    for (int row = static_cast<int>(y) - radius; row <= static_cast<int>(y) + radius; ++row) {
      for (int column = static_cast<int>(x) - radius; column <= static_cast<int>(x) + radius; ++column)
        std::ranges::copy(colour, image_.data<std::uint8_t>() + (3 * ((row * kWidth) + column)));
    }
  }
  return *this;
}

}  // namespace ks
