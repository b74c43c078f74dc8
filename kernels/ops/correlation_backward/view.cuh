// One half of the backward pass: the gradient of one view's features, in one group.
#pragma once

#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/correlation/launchers.h"

namespace ks::correlation_backward {

/// The left features' gradient at x is the sum over d of gradient[d, x] * right[x - d], and the right
/// features' is that of gradient[d, x + d] * left[x + d].
/// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct View : correlation::Sizes {
  bool isRight;
  const T* gradient;  ///< [disparities, area]
  const T* own;       ///< [channels, area]
  const T* other;     ///< likewise
  T* output;          ///< likewise

  __device__ View(const Args<T>& args, int group, bool isRight)
      : Sizes(args),
        isRight(isRight),
        gradient(args.gradient + (group * disparities * area())),
        own((isRight ? args.right : args.left) + (group * channels * area())),
        other((isRight ? args.left : args.right) + (group * channels * area())),
        output((isRight ? args.rightGradient : args.leftGradient) + (group * channels * area())) {}

  /// The step from a pixel's match at one disparity to its match at the next.
  __device__ int direction() const { return isRight ? 1 : -1; }

  /// The number of disparities at which a pixel's match is inside the image.
  __device__ int matchesOf(int pixel) const {
    const int x = pixel % width;
    return pixel < area() ? min(disparities, isRight ? width - x : x + 1) : 0;
  }

  /// One element's sum, with each term multiplied by scaleOf(the other view's pixel).
  template <class Scale>
  __device__ float gather(int channel, int pixel, Scale scaleOf) const {
    float sum = 0;
    const int matches = matchesOf(pixel);
    for (int d = 0; d < matches; ++d) {
      const int match = pixel + (direction() * d);
      sum += widen(gradient[(d * area()) + max(pixel, match)]) *
             (scaleOf(match) * widen(other[(channel * area()) + match]));
    }
    return sum;
  }
};

}  // namespace ks::correlation_backward
