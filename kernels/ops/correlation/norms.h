// The norms by which the normalised correlation divides. As in torch.nn.functional.normalize, a vector is
// divided by max(its length, 1e-12), so a zero vector stays zero.
#pragma once

#include <cmath>

#include "kernels/common/dense/elements.h"

namespace ks::correlation {

inline constexpr double kMinNorm = 1e-12;
inline constexpr auto kMinSquares = static_cast<float>(kMinNorm * kMinNorm);

/// 1 / max(norm, kMinNorm), from a vector's sum of squares. A NaN stays one.
KS_HOST_DEVICE inline float inverseNormOf(float squares) {
  const float clamped = choose(squares < kMinSquares, kMinSquares, squares);
#ifdef __CUDA_ARCH__
  return rsqrtf(clamped);
#else
  return 1 / std::sqrt(clamped);
#endif
}

/// Turns the gradient of a unit vector into that of the vector from which it was made. That removes the
/// component along the vector, and divides by the norm. A norm that is clamped is a constant, so nothing is
/// removed then.
struct Projection {
  float inverseNorm;
  float along;  ///< the dot product of the unit vector and its gradient

  /// `dot` is the dot product of the vector itself and the unit vector's gradient.
  KS_HOST_DEVICE static Projection of(float squares, float dot) {
    const float inverse = inverseNormOf(squares);
    return {inverse, choose(squares < kMinSquares, 0, dot * inverse)};
  }

  /// The gradient of one element, from its value and the gradient of the unit vector's element.
  KS_HOST_DEVICE float operator()(float value, float gradient) const {
    return inverseNorm * (gradient - (value * inverseNorm * along));
  }
};

}  // namespace ks::correlation
