#include "profiling/io/images/views.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "kernels/core/error.h"

namespace ks {
namespace {

// The sample value that is mapped to 256. Cameras store 10 or 12 bits in 16, so taking the top byte would
// give a black image.
float fullScale(const Image& image) {
  if (image.dtype() == DType::UInt8) return 0;
  if (image.dtype() == DType::UInt16)
    return static_cast<float>(
        std::bit_ceil(std::max(std::ranges::max(image.values<std::uint16_t>()) + 1U, 256U)));
  float largest = 1;
  for (const float value : image.values<float>())
    largest = std::isfinite(value) ? std::max(largest, value) : largest;
  return largest;
}

// Of `width` columns from `first` on.
template <class T>
Array toBytes(const Image& image, float scale, std::int64_t first, std::int64_t width) {
  Array bytes(DType::UInt8, {image.dim(0), width, 3});
  auto* to = bytes.data<std::uint8_t>();
  const auto channels = image.dim(2);
  for (std::int64_t y = 0; y < image.dim(0); ++y) {
    const T* from = image.data<T>() + (y * image.dim(1) + first) * channels;
    for (std::int64_t x = 0; x < width; ++x, from += channels) {
      for (std::int64_t c = 0; c < 3; ++c) {
        const float value = scale * static_cast<float>(from[channels == 1 ? 0 : c]);
        *to++ = static_cast<std::uint8_t>(value > 0 ? std::min(value, 255.0F) : 0);
      }
    }
  }
  return bytes;
}

Array toBytes(const Image& image, float full, std::int64_t first, std::int64_t width) {
  if (image.dtype() == DType::UInt16) return toBytes<std::uint16_t>(image, 256 / full, first, width);
  if (image.dtype() == DType::Float32) return toBytes<float>(image, 256 / full, first, width);
  return image.dim(2) == 3 && width == image.dim(1) ? image : toBytes<std::uint8_t>(image, 1, first, width);
}

constexpr std::int64_t kGrid = 24;

// On a coarse grid, how much brighter each cell is than its row. Sky above ground looks the same
// in both halves of any photograph, and this leaves that out.
std::vector<double> coarsePattern(const Array& view) {
  std::vector<double> sums(kGrid * kGrid);
  std::vector<double> counts(sums.size());
  const auto step = std::max<std::int64_t>(std::min(view.dim(0), view.dim(1)) / kGrid / 16, 1);
  const auto* samples = view.data<std::uint8_t>();
  for (std::int64_t y = 0; y < view.dim(0); y += step) {
    for (std::int64_t x = 0; x < view.dim(1); x += step) {
      const auto cell = y * kGrid / view.dim(0) * kGrid + x * kGrid / view.dim(1);
      sums[cell] += samples[3 * (y * view.dim(1) + x) + 1];
      ++counts[cell];
    }
  }
  std::ranges::transform(sums, counts, sums.begin(), std::divides());
  for (auto row = sums.begin(); row != sums.end(); row += kGrid) {
    const double mean = std::accumulate(row, row + kGrid, 0.0) / kGrid;
    std::for_each(row, row + kGrid, [&](double& cell) { cell -= mean; });
  }
  return sums;
}

}  // namespace

Views viewsOf(const Image& left, const Image& right) {
  const float full = std::max(fullScale(left), fullScale(right));
  return {toBytes(left, full, 0, left.dim(1)), toBytes(right, full, 0, left.dim(1))};
}

Views halvesOf(const Image& image) {
  const auto half = image.dim(1) / 2;
  if (half == 0)
    throw InputError("it is one pixel wide, so it cannot hold two views; name the right image with --right");
  const float full = fullScale(image);
  return {toBytes(image, full, 0, half), toBytes(image, full, image.dim(1) - half, half)};
}

bool showOneScene(const Views& views) {
  // On eight real scenes, the two views scored 0.74 or more, and the halves of one view 0.31 at most.
  constexpr double kAlike = 0.6;
  if (std::min(views.left.dim(0), views.left.dim(1)) < kGrid) return false;
  const auto left = coarsePattern(views.left);
  const auto right = coarsePattern(views.right);
  // Unrectified views are shifted up or down too.
  for (std::int64_t shift = 0; shift < 3L * 11; ++shift) {
    const auto dy = shift / 11 - 1;
    const auto dx = shift % 11 - 5;
    double both = 0;
    double ofLeft = 0;
    double ofRight = 0;
    for (std::int64_t y = std::max(0L, -dy); y < std::min(kGrid, kGrid - dy); ++y) {
      for (std::int64_t x = std::max(0L, -dx); x < std::min(kGrid, kGrid - dx); ++x) {
        const double a = left[y * kGrid + x];
        const double b = right[(y + dy) * kGrid + x + dx];
        both += a * b;
        ofLeft += a * a;
        ofRight += b * b;
      }
    }
    if (both > kAlike * std::sqrt(ofLeft * ofRight)) return true;
  }
  return false;
}

}  // namespace ks
