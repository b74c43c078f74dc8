// The sizes of an attention call, its levels, and the corners of a sample within a level.
#pragma once

#include <cmath>

#include "kernels/common/dense/elements.h"

namespace ks::ms_deform_attn {

/// The sizes and the levels of a call, which do not depend on its element types.
struct Layout {
  const std::int64_t* shapes;  ///< [levels, 2]: height, width
  const std::int64_t* starts;  ///< [levels]: the first pixel of each level, or null
  int batch, pixels, heads, channels, queries, levels, points;

  /// `ports` begin with the value and the shapes. In both ops, the fourth has an entry for each sample.
  explicit Layout(const KsTensor* ports, const void* levelStarts = nullptr)
      : shapes(static_cast<const std::int64_t*>(ports[1].data)),
        starts(static_cast<const std::int64_t*>(levelStarts)),
        batch(extent(ports[0], 0)),
        pixels(extent(ports[0], 1)),
        heads(extent(ports[0], 2)),
        channels(extent(ports[0], 3)),
        queries(extent(ports[3], 1)),
        levels(extent(ports[3], 3)),
        points(extent(ports[3], 4)) {}

  /// A row is one (batch item, query, head). It has levels * points samples, and `channels` outputs.
  KS_HOST_DEVICE int rows() const { return batch * queries * heads; }
  /// The index of a row's query in [batch, queries].
  KS_HOST_DEVICE int queryOf(int row) const { return row / heads; }
  KS_HOST_DEVICE int rowSamples() const { return levels * points; }
  KS_HOST_DEVICE int pixelStride() const { return heads * channels; }
  /// The offset in the value of the first pixel of a row's batch item and head.
  KS_HOST_DEVICE int valueOffset(int row) const {
    return ((row / (queries * heads)) * pixels * pixelStride()) + ((row % heads) * channels);
  }
};

/// Returns an error message if the levels do not fit in the value, and otherwise null.
KS_HOST_DEVICE inline const char* levelsError(const Layout& args) {
  const char* const outOfRange = args.starts != nullptr
                                     ? "each level must lie within the value, by its start and its shape"
                                     : "the areas in shapes must add up to the value's pixels";
  std::int64_t end = 0;
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
  for (int i = 0; i < args.levels; ++i) {
    const std::int64_t height = args.shapes[2 * i];
    const std::int64_t width = args.shapes[(2 * i) + 1];
    const std::int64_t start = args.starts != nullptr ? args.starts[i] : end;
    if (height < 1 || width < 1) return "shapes has a side that is under 1";
    if (height > args.pixels || width > args.pixels || start < 0 || start > args.pixels - (height * width))
      return outOfRange;
    end = start + (height * width);
  }
  return args.starts != nullptr || end == args.pixels ? nullptr : outOfRange;
}

/// A level's size, and its first pixel in the value.
struct LevelSpan {
  int start, width, height;

  /// The arithmetic is unsigned so that it cannot overflow on a GPU, where the sizes have not been validated.
  KS_HOST_DEVICE unsigned end() const {
    return static_cast<unsigned>(start) + (static_cast<unsigned>(width) * static_cast<unsigned>(height));
  }
  KS_HOST_DEVICE bool liesWithin(int pixels) const {
    const std::uint64_t area = std::uint64_t{static_cast<unsigned>(width)} * static_cast<unsigned>(height);
    return width > 0 && height > 0 && static_cast<unsigned>(start) + area <= static_cast<unsigned>(pixels);
  }
};

KS_HOST_DEVICE inline int intAt(const std::int64_t* number) {
#ifdef __CUDA_ARCH__
  return __ldg(number);
#else
  return static_cast<int>(*number);
#endif
}

/// Reads a level's size from `shapes`, without validating it.
KS_HOST_DEVICE inline LevelSpan uncheckedLevel(const Layout& args, int index, unsigned start) {
  return {static_cast<int>(start), intAt(args.shapes + (2 * index) + 1), intAt(args.shapes + (2 * index))};
}

/// Returns level `index`, given the level before it, or an empty LevelSpan for level 0. A GPU uses the levels
/// while it is still validating them, so there a level that does not fit is replaced by one pixel at offset
/// 0.
KS_HOST_DEVICE inline LevelSpan levelAfter(const Layout& args, int index, LevelSpan previous) {
  const LevelSpan level =
      uncheckedLevel(args, index, args.starts != nullptr ? intAt(args.starts + index) : previous.end());
#ifdef __CUDA_ARCH__
  if (!level.liesWithin(args.pixels)) return {0, 1, 1};
#endif
  return level;
}

KS_HOST_DEVICE inline LevelSpan findLevel(const Layout& args, int wanted) {
  LevelSpan previous{};
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
  for (int i = args.starts != nullptr ? wanted : 0; i < wanted; ++i)
    previous = uncheckedLevel(args, i, previous.end());
  return levelAfter(args, wanted, previous);
}

/// A location, as a fraction of the level's width and height, and its attention weight.
struct Sample {
  float u, v, weight;
};

/// A sample's four corner pixels within its level, with -1 for one outside, and their bilinear weights
/// multiplied by the sample's weight.
struct Corners {
  int pixel[4];     // NOLINT(modernize-avoid-c-arrays): std::array has no device functions
  float weight[4];  // NOLINT(modernize-avoid-c-arrays)
};

KS_HOST_DEVICE inline Corners cornersAt(Sample sample, LevelSpan level) {
  const auto [u, v, weight] = sample;
  const int width = level.width;
  const int height = level.height;
  const float x = (u * static_cast<float>(width)) - 0.5F;
  const float y = (v * static_cast<float>(height)) - 0.5F;
  const bool touches = x > -1 && y > -1 && x < static_cast<float>(width) && y < static_cast<float>(height);
  if (!touches) return {{-1, -1, -1, -1}, {}};
  const float floorX = floorf(x);
  const float floorY = floorf(y);
  const float right = x - floorX;
  const float lower = (y - floorY) * weight;
  const float upper = weight - lower;
  const int column = static_cast<int>(floorX);
  const int row = static_cast<int>(floorY);
  const bool hasLeft = column >= 0;
  const bool hasRight = column + 1 < width;
  const bool hasUpper = row >= 0;
  const bool hasLower = row + 1 < height;
  const int pixel = (row * width) + column;
  return {{hasUpper && hasLeft ? pixel : -1, hasUpper && hasRight ? pixel + 1 : -1,
           hasLower && hasLeft ? pixel + width : -1, hasLower && hasRight ? pixel + width + 1 : -1},
          {upper * (1 - right), upper * right, lower * (1 - right), lower * right}};
}

}  // namespace ks::ms_deform_attn
