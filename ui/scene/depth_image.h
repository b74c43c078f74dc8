// Pictures that know how far away each pixel is, so that they can be composited and shaded.
#pragma once

#include "kernels/core/array.h"

namespace ks::ui {

struct DepthImage {
  /// The near plane, as a fraction of the distance to the focus. The far plane is effectively infinite.
  static constexpr double kNear = 0.01;

  Array colours;  ///< [H,W,3] uint8
  Array depths;   ///< [H,W] float32, as OpenGL gives them

  /// Takes each of the other's pixels that is no further away. An empty image becomes the other.
  void add(const DepthImage& other);
  /// Darker with distance, and where a pixel lies behind those `reach` pixels round it, which outlines shapes
  /// that have no normals (eye-dome lighting).
  Array shaded(int reach) const;
};

}  // namespace ks::ui
