// What the tuned kernels of both passes work out before they gather: which query, and which pixels.
#pragma once

#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/ms_deform_attn/launchers.h"

namespace ks::ms_deform_attn {

/// So that 64 queries in a row are a square.
constexpr int kStripRows = 8;
constexpr int kMaxStagedPixels = 1 << 27;

/// An order of the queries in which neighbours sample alike. As many queries as pixels are taken to sit on
/// them, as an encoder's do, and go column by column through strips of rows. Any order gives a right result,
/// so `starts` is not consulted, and queries that no whole level covers keep their places.
__device__ inline int queryAt(const Samples& args, int rank) {
  if (args.queries != args.pixels) return rank;
  LevelSpan level{};
  for (int index = 0; index < args.levels && level.end() <= rank; ++index)
    level = uncheckedLevel(args, index, level.end());
  if (level.end() <= rank || !level.liesWithin(args.queries)) return rank;
  const auto [start, width, height] = level;
  const int top = (rank - start) / width / kStripRows * kStripRows;
  const int rows = min(kStripRows, height - top);
  const int within = rank - start - top * width;
  return start + (top + within % rows) * width + within / rows;
}

/// A sample, ready to be gathered. A corner outside its level stands on its neighbour inside, so that all
/// four can be loaded.
struct alignas(16) StagedSample {
  enum { kStepsRight = 1, kStepsDown = 2, kLeftOutside = 4, kUpperOutside = 8 };
  int code;  ///< 16 times its first pixel among those of all levels, plus those flags; or -1 if it has none
  float right, lower, weight;

  static __device__ StagedSample at(float u, float v, float weight, LevelSpan level) {
    const float x = u * level.width - 0.5F;
    const float y = v * level.height - 0.5F;
    const bool touches = x > -1 && y > -1 && x < level.width && y < level.height;
    const int column = touches ? floorf(x) : 0;
    const int row = touches ? floorf(y) : 0;
    const int flags = (column < 0 ? kLeftOutside : (column + 1 < level.width ? kStepsRight : 0)) +
                      (row < 0 ? kUpperOutside : (row + 1 < level.height ? kStepsDown : 0));
    const int pixel = level.start + max(row, 0) * level.width + max(column, 0);
    return {touches ? pixel * 16 + flags : -1, x - column, y - row, weight};
  }

  __device__ bool touches() const { return code >= 0; }
  __device__ bool is(int flag) const { return (code & flag) != 0; }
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

  /// The same sum, with no corner left out: two on one pixel take half of its share each.
  __device__ StagedSample withBorderFolded() const {
    const float across = is(kStepsRight) ? 1 : (is(kLeftOutside) ? right : 1 - right);
    const float down = is(kStepsDown) ? 1 : (is(kUpperOutside) ? lower : 1 - lower);
    return {code, is(kStepsRight) ? right : 0.5F, is(kStepsDown) ? lower : 0.5F, weight * across * down};
  }
};

}  // namespace ks::ms_deform_attn
