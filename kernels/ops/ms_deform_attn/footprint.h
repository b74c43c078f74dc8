// Bilinear sampling in float64, for the expected results against which both passes are validated.
#pragma once

#include <array>
#include <cmath>

#include "kernels/ops/ms_deform_attn/exact_samples.h"

namespace ks::ms_deform_attn {

/// A sample's four corner pixels in row-major order, with -1 for one outside the level, and its fractional
/// position between them.
struct Footprint {
  std::array<int, 4> pixels{-1, -1, -1, -1};
  double right = 0;
  double lower = 0;

  /// A nudge, in pixels, selects the four corners around the nudged position instead. The sample may then lie
  /// just outside them.
  Footprint(const ExactSample& sample, LevelSpan level, double nudgeX = 0, double nudgeY = 0) {
    const double x = (sample.u * level.width) - 0.5;
    const double y = (sample.v * level.height) - 0.5;
    const double column = std::floor(x + nudgeX);
    const double row = std::floor(y + nudgeY);
    const bool touches = column >= -1 && row >= -1 && column < level.width && row < level.height;
    if (!touches) return;
    right = x - column;
    lower = y - row;
    for (int i = 0; i < 4; ++i) {
      const int atX = static_cast<int>(column) + (i % 2);
      const int atY = static_cast<int>(row) + (i / 2);
      if (atX >= 0 && atY >= 0 && atX < level.width && atY < level.height)
        pixels[i] = (atY * level.width) + atX;
    }
  }

  /// The bilinear weight of a corner.
  double share(int corner) const {
    return (corner % 2 == 0 ? 1 - right : right) * (corner < 2 ? 1 - lower : lower);
  }
};

}  // namespace ks::ms_deform_attn
