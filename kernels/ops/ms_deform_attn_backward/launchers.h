// See kernels/ops/ms_deform_attn/launchers.h for the rules of both passes.
#pragma once

#include "kernels/ops/ms_deform_attn/launchers.h"

namespace ks::ms_deform_attn_backward {

using ms_deform_attn::Corners;
using ms_deform_attn::findLevel;
using ms_deform_attn::levelAfter;
using ms_deform_attn::LevelSpan;

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

inline bool isOrdered(const KsCall& call) { return call.params[0].integer != 0; }

/// The dot product of a bilinear sample with its row's gradient, and the derivatives of that product with
/// respect to the sample's x and y, in pixels.
struct BilinearGradient {
  float value, x, y;
};

/// `corners` must have been computed for a weight of one. `dots` are the dot products of the row's gradient
/// with the four corners.
KS_HOST_DEVICE inline BilinearGradient bilinearGradientOf(const Corners& corners, const float* dots) {
  const float* w = corners.weight;
  return {(w[0] * dots[0]) + (w[1] * dots[1]) + (w[2] * dots[2]) + (w[3] * dots[3]),
          ((w[0] + w[1]) * (dots[1] - dots[0])) + ((w[2] + w[3]) * (dots[3] - dots[2])),
          ((w[0] + w[2]) * (dots[2] - dots[0])) + ((w[1] + w[3]) * (dots[3] - dots[1]))};
}

/// The first of a sample's pixels that is inside its level, or -1.
KS_HOST_DEVICE inline int firstInside(const Corners& corners) {
  const int upper = corners.pixel[0] >= 0 ? corners.pixel[0] : corners.pixel[1];
  const int lower = corners.pixel[2] >= 0 ? corners.pixel[2] : corners.pixel[3];
  return upper >= 0 ? upper : lower;
}

/// The arguments of the backward pass.
/// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct Args : ms_deform_attn::Samples {
  const T* gradient;  ///< [batch, queries, heads * channels]
  const T* value;
  T* valueGradient;
  float* locationGradient;
  float* weightGradient;

  explicit Args(const KsCall& call)
      : Samples(call.inputs + 1, call.input_count - 1),
        gradient(inputOf<T>(call, 0)),
        value(inputOf<T>(call, 1)),
        valueGradient(outputOf<T>(call, 0)),
        locationGradient(outputOf<float>(call, 1)),
        weightGradient(outputOf<float>(call, 2)) {}

  KS_HOST_DEVICE int values() const { return batch * pixels * pixelStride(); }
  /// A sample's corners, with the bilinear weights alone.
  KS_HOST_DEVICE Corners cornersOf(int sample, LevelSpan level) const {
    return ms_deform_attn::cornersAt(locations[2 * sample], locations[(2 * sample) + 1], 1, level.width,
                                     level.height);
  }
  /// Writes the gradients of one sample's weight and location.
  KS_HOST_DEVICE void store(int sample, LevelSpan level, float weight, BilinearGradient bilinear) const {
    weightGradient[sample] = bilinear.value;
    locationGradient[2 * sample] = weight * static_cast<float>(level.width) * bilinear.x;
    locationGradient[(2 * sample) + 1] = weight * static_cast<float>(level.height) * bilinear.y;
  }
};

}  // namespace ks::ms_deform_attn_backward
