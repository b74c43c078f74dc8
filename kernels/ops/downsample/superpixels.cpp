#include "kernels/ops/downsample/superpixels.h"

#include <algorithm>
#include <array>
#include <limits>

#include "kernels/common/launcher.h"

namespace ks::downsample {
namespace {

constexpr int kRounds = 4;
// A step from one centre to the next counts as this much of a colour's 255.
constexpr float kCompactness = 24;

// Red, green and blue, then x and y in the same units.
using Feature = std::array<float, 5>;

struct Centres {
  std::int64_t rows, columns;
  std::vector<Feature> features;

  // Of those that began in this cell or next to it.
  std::int32_t nearest(const Feature& pixel, std::int64_t row, std::int64_t column) const {
    float least = std::numeric_limits<float>::infinity();
    std::int64_t best = 0;
    for (auto y = std::max<std::int64_t>(row - 1, 0); y < std::min(row + 2, rows); ++y) {
      for (auto x = std::max<std::int64_t>(column - 1, 0); x < std::min(column + 2, columns); ++x) {
        const Feature& centre = features[y * columns + x];
        float distance = 0;
        for (std::size_t i = 0; i < pixel.size(); ++i)
          distance += (pixel[i] - centre[i]) * (pixel[i] - centre[i]);
        if (distance >= least) continue;
        least = distance;
        best = y * columns + x;
      }
    }
    return static_cast<std::int32_t>(best);
  }
};

}  // namespace

Array superpixels(const Array& image, std::int64_t size) {
  const auto height = image.dim(0);
  const auto width = image.dim(1);
  const auto featureOf = [colours = image.data<std::uint8_t>(), width,
                          scale = kCompactness / static_cast<float>(size)](std::int64_t pixel) {
    const auto [y, x] = std::div(pixel, width);
    const auto* colour = colours + 3 * pixel;
    return Feature{static_cast<float>(colour[0]), static_cast<float>(colour[1]),
                   static_cast<float>(colour[2]), scale * static_cast<float>(x),
                   scale * static_cast<float>(y)};
  };
  Centres centres{divideUp(height, size), divideUp(width, size), {}};
  centres.features.resize(centres.rows * centres.columns);
  Array labels(DType::Int32, {height, width});
  auto* label = labels.data<std::int32_t>();
  for (std::int64_t i = 0; i < height * width; ++i)
    label[i] = static_cast<std::int32_t>(i / width / size * centres.columns + i % width / size);

  for (int round = 0; round < kRounds; ++round) {
    std::vector<float> counts(centres.features.size());
    for (std::int64_t i = 0; i < height * width; ++i) {
      const Feature pixel = featureOf(i);
      Feature& mean = centres.features[label[i]];
      const float share = 1 / ++counts[label[i]];
      for (std::size_t k = 0; k < pixel.size(); ++k) mean[k] += (pixel[k] - mean[k]) * share;
    }
#pragma omp parallel for
    for (std::int64_t i = 0; i < height * width; ++i)
      label[i] = centres.nearest(featureOf(i), i / width / size, i % width / size);
  }
  return labels;
}

Array outlined(const Array& image, const Array& labels) {
  Array result = Array::fromBytes(DType::UInt8, image.shape(), image.bytes());
  const auto width = labels.dim(1);
  const auto label = labels.values<std::int32_t>();
  auto* colour = result.data<std::uint8_t>();
  for (std::int64_t i = 0; i < std::ssize(label); ++i) {
    const bool edge =
        (i % width > 0 && label[i] != label[i - 1]) || (i >= width && label[i] != label[i - width]);
    for (int c = 0; c < 3 && edge; ++c) colour[3 * i + c] /= 2;
  }
  return result;
}

}  // namespace ks::downsample
