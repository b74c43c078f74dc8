// What the tuned kernels of both passes compute before they gather: the order of the queries, and each
// sample's corner pixels.
#pragma once

#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/ms_deform_attn/launchers.h"

namespace ks::ms_deform_attn {

/// With strips of 8 rows, 64 consecutive queries form an 8x8 square.
constexpr int kStripRows = 8;
/// StagedSample::code holds a pixel index and four flags in a non-negative int.
constexpr int kMaxStagedPixels = 1 << 27;

/// Returns the query at position `rank` of an order in which consecutive queries sample nearby pixels, for
/// better cache hit rates. If there are as many queries as pixels, they are assumed to lie on the pixels, as
/// in an encoder, and are ordered column by column within strips of rows. Any order gives the correct result,
/// so `starts` is ignored, and queries that no whole level covers keep their positions. Tiles that mix the
/// queries of all levels would be 4% faster with the order in a table, but no faster if the kernel computes
/// it.
__device__ inline int queryAt(const Layout& args, int rank) {
  if (args.queries != args.pixels) return rank;
  LevelSpan level{};
  for (int index = 0; index < args.levels && level.end() <= rank; ++index)
    level = uncheckedLevel(args, index, level.end());
  if (level.end() <= rank || !level.liesWithin(args.queries)) return rank;
  const auto [start, width, height] = level;
  const unsigned top = ((static_cast<unsigned>(rank - start) / kStripRows) / width) * kStripRows;
  const unsigned rows = height - top;
  const unsigned within = rank - start - (top * width);
  if (rows >= kStripRows) return start + ((top + (within % kStripRows)) * width) + (within / kStripRows);
  return start + ((top + (within % rows)) * width) + (within / rows);
}

/// A sample that is ready to be gathered. A corner outside the level is clamped to its neighbour inside, so
/// that all four can be loaded without a branch.
struct alignas(16) StagedSample {
  /// kStepsRight and kStepsDown say that both columns, or both rows, are inside the level. Otherwise only one
  /// is, and kLeftOutside or kUpperOutside says which.
  enum { kStepsRight = 1, kStepsDown = 2, kLeftOutside = 4, kUpperOutside = 8 };
  int code;  ///< (16 * the first corner's pixel in the value) + flags, or -1 if all are outside
  float right, lower, weight;  ///< the fractional x and y, and the attention weight

  static __device__ StagedSample at(Sample sample, LevelSpan level) {
    const auto [u, v, weight] = sample;
    const float x = (u * level.width) - 0.5F;
    const float y = (v * level.height) - 0.5F;
    const bool touches = x > -1 && y > -1 && x < level.width && y < level.height;
    const int column = touches ? floorf(x) : 0;
    const int row = touches ? floorf(y) : 0;
    const int flags = (column < 0 ? kLeftOutside : (column + 1 < level.width ? kStepsRight : 0)) +
                      (row < 0 ? kUpperOutside : (row + 1 < level.height ? kStepsDown : 0));
    const int pixel = level.start + (max(row, 0) * level.width) + max(column, 0);
    return {touches ? (pixel * 16) + flags : -1, x - column, y - row, weight};
  }

  __device__ bool touches() const { return code >= 0; }
  __device__ bool is(int flag) const { return (code & flag) != 0; }
  /// Whether a corner is inside the level. Corners are numbered from 0 to 3 in row-major order.
  __device__ bool has(int corner) const {
    return (is(kStepsRight) || is(kLeftOutside) == (corner % 2 == 1)) &&
           (is(kStepsDown) || is(kUpperOutside) == (corner >= 2));
  }
  __device__ int pixel(int corner, int width) const {
    return (code >> 4) + (corner % 2 == 1 ? code & kStepsRight : 0) +
           (corner >= 2 && is(kStepsDown) ? width : 0);
  }
  __device__ float cornerWeight(int corner) const {
    const float below = lower * weight;
    const float row = corner < 2 ? weight - below : below;
    return corner % 2 == 0 ? fmaf(-right, row, row) : right * row;
  }

  /// An equivalent sample that needs no test for corners outside the level. Their zero contribution is folded
  /// into the weight, and two corners that are clamped to one pixel each take half of its weight. Of the
  /// flags, only kStepsRight and kStepsDown are set.
  static __device__ StagedSample withBorderFolded(Sample sample, LevelSpan level) {
    const FoldedAxis x(sample.u, level.width), y(sample.v, level.height);
    const float inside = x.inside * y.inside;
    const unsigned pixel = level.start + (y.first * level.width) + x.first;
    const int flags = (x.steps ? kStepsRight : 0) + (y.steps ? kStepsDown : 0);
    return {inside > 0 ? static_cast<int>((pixel * 16) + flags) : -1, x.fraction, y.fraction,
            sample.weight * inside};
  }

 private:
  struct FoldedAxis {
    float inside;  ///< the share of the bilinear weight that falls within the level; 0 for NaN
    float fraction;
    unsigned first;  ///< meaningless if `inside` is 0
    bool steps;

    __device__ FoldedAxis(float location, int size) {
      const float position = (location * size) - 0.5F;
      inside = fminf(__saturatef(position + 1), __saturatef(size - position));
      const int cell = __float2int_rd(position);
      steps = static_cast<unsigned>(cell) < static_cast<unsigned>(size - 1);
      fraction = steps ? position - cell : 0.5F;
      first = max(cell, 0);
    }
  };
};
static_assert(sizeof(StagedSample) == sizeof(float4) && alignof(StagedSample) == alignof(float4),
              "a staged sample is one 16-byte access to shared memory");

}  // namespace ks::ms_deform_attn
