// The squared distance that every point op uses. Host code that includes this needs -ffp-contract=off.
#pragma once

#include <cfloat>

#include "kernels/common/launcher.h"

namespace ks {

struct Point {
  float x, y, z;
};

struct Box {
  Point low, high;
};

/// A bound on the relative error of a squared distance whose sums are reordered, or use fused multiply-adds.
inline constexpr float kDistanceRounding = 8 * FLT_EPSILON;
/// A bound on its absolute error if each of the three squares is flushed to zero.
inline constexpr float kDenormalRounding = 3 * FLT_MIN;

/// A product that the compiler never contracts into a fused multiply-add.
KS_HOST_DEVICE inline float roundedProduct(float a, float b) {
#ifdef __CUDA_ARCH__
  return __fmul_rn(a, b);
#else
  return a * b;
#endif
}

/// (dx*dx + dy*dy) + dz*dz with every product rounded: what eager libtorch computes. A fused multiply-add
/// would round differently, and one different tie changes every later pick.
KS_HOST_DEVICE inline float squaredDistance(Point a, Point b) {
  const float dx = a.x - b.x;
  const float dy = a.y - b.y;
  const float dz = a.z - b.z;
  return (roundedProduct(dx, dx) + roundedProduct(dy, dy)) + roundedProduct(dz, dz);
}

KS_HOST_DEVICE inline float clampTo(float value, float low, float high) {
#ifdef __CUDA_ARCH__
  return fminf(fmaxf(value, low), high);
#else
  const float raised = value < low ? low : value;
  return raised > high ? high : raised;
#endif
}

/// A lower bound on the squared distance from `p` to any point in the box. It holds despite rounding, because
/// it applies the same formula, which is monotonic in each difference, to the nearest point of the box.
KS_HOST_DEVICE inline float squaredDistance(const Box& box, Point p) {
  return squaredDistance(Point{clampTo(p.x, box.low.x, box.high.x), clampTo(p.y, box.low.y, box.high.y),
                               clampTo(p.z, box.low.z, box.high.z)},
                         p);
}

}  // namespace ks
