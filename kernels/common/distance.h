// The squared distance that every point op uses. Host code that includes this needs -ffp-contract=off.
#pragma once

#include "kernels/common/launcher.h"

namespace ks {

struct Point {
  float x, y, z;
};

struct Box {
  Point low, high;
};

/// (dx*dx + dy*dy) + dz*dz with every product rounded: what eager libtorch computes. A fused multiply-add
/// would round differently, and one different tie changes every later pick.
KS_HOST_DEVICE inline float squaredDistance(Point a, Point b) {
  const float dx = a.x - b.x;
  const float dy = a.y - b.y;
  const float dz = a.z - b.z;
#ifdef __CUDA_ARCH__
  return __fadd_rn(__fadd_rn(__fmul_rn(dx, dx), __fmul_rn(dy, dy)), __fmul_rn(dz, dz));
#else
  return (dx * dx + dy * dy) + dz * dz;
#endif
}

KS_HOST_DEVICE inline float clampTo(float value, float low, float high) {
#ifdef __CUDA_ARCH__
  return fminf(fmaxf(value, low), high);
#else
  const float raised = value < low ? low : value;
  return raised > high ? high : raised;
#endif
}

/// Never more than the distance to any point in the box, rounding included: it is the same formula, which
/// is monotonic in each difference, on the nearest point of the box.
KS_HOST_DEVICE inline float squaredDistance(const Box& box, Point p) {
  return squaredDistance(Point{clampTo(p.x, box.low.x, box.high.x), clampTo(p.y, box.low.y, box.high.y),
                               clampTo(p.z, box.low.z, box.high.z)},
                         p);
}

}  // namespace ks
