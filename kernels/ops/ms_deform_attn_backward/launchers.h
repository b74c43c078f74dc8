// See kernels/ops/ms_deform_attn/launchers.h for the rules of both passes.
#pragma once

#include "kernels/ops/fused_deform_attn_backward/launchers.h"
#include "kernels/ops/ms_deform_attn/launchers.h"

namespace ks::ms_deform_attn_backward {

using ms_deform_attn::Corners;
using ms_deform_attn::findLevel;
using ms_deform_attn::Lanes;
using ms_deform_attn::levelAfter;
using ms_deform_attn::LevelSpan;
using ms_deform_attn::readInput;
using ms_deform_attn::Sample;
using ms_deform_attn::withSamples;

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

/// The same from the sample's fractional position between its corners.
KS_HOST_DEVICE inline BilinearGradient bilinearGradientOf(float right, float lower, const float* dots) {
  const float upper = dots[1] - dots[0];
  const float above = fmaf(right, upper, dots[0]);
  const float down = fmaf(right, dots[3] - dots[2], dots[2]) - above;
  return {fmaf(lower, down, above), fmaf(lower, dots[3] - dots[2] - upper, upper), down};
}

/// A sample's corners, with the bilinear weights alone.
KS_HOST_DEVICE inline Corners unweightedCorners(Sample sample, LevelSpan level) {
  return ms_deform_attn::cornersAt({sample.u, sample.v, 1}, level);
}

/// The first of a sample's pixels that is inside its level, or -1.
KS_HOST_DEVICE inline int firstInside(const Corners& corners) {
  const int upper = corners.pixel[0] >= 0 ? corners.pixel[0] : corners.pixel[1];
  const int lower = corners.pixel[2] >= 0 ? corners.pixel[2] : corners.pixel[3];
  return upper >= 0 ? upper : lower;
}

/// The arguments of the backward pass.
///
/// The kernels compute the float32 gradients of the samples' locations and weights. These are outputs of
/// ms_deform_attn_backward. The fused op keeps them in its workspace, after the float32 sums of a 16-bit
/// value's gradient, and then applies the chain rule (chain_rule.h).
/// @tparam T The element type: float, Half or BFloat16.
/// @tparam S GivenSamples or FusedSamples.
template <class T, class S>
struct Args : S {
  using Element = typename S::Element;
  static constexpr int kValuePort = 1;

  const T* gradient;  ///< [batch, queries, heads * channels]
  const T* value;
  T* valueGradient;
  float* referenceGradient;  ///< of the fused op only
  Element* positionGradient;
  Element* scoreGradient;
  float* locationGradient = nullptr;
  float* weightGradient = nullptr;

  explicit Args(const KsCall& call)
      : S(call.inputs + 1, call.input_count - 1),
        gradient(inputOf<T>(call, 0)),
        value(inputOf<T>(call, 1)),
        valueGradient(outputOf<T>(call, 0)),
        referenceGradient(S::kFused ? outputOf<float>(call, 1) : nullptr),
        positionGradient(outputOf<Element>(call, S::kFused ? 2 : 1)),
        scoreGradient(outputOf<Element>(call, S::kFused ? 3 : 2)) {
    if constexpr (!S::kFused) {
      locationGradient = positionGradient;
      weightGradient = scoreGradient;
    } else if (call.workspace_bytes >= accumulatorsBytes()) {
      locationGradient = static_cast<float*>(call.workspace) + workspaceSums();
      weightGradient = locationGradient + (2 * samples());
    }
  }

  KS_HOST_DEVICE int values() const { return this->batch * this->pixels * this->pixelStride(); }
  int samples() const { return this->rows() * this->rowSamples(); }
  std::size_t workspaceSums() const { return kIsFloat<T> ? 0 : values(); }
  /// The size of the float32 arrays in the workspace.
  std::size_t accumulatorsBytes() const {
    return (workspaceSums() + (S::kFused ? std::size_t{3} * samples() : 0)) * sizeof(float);
  }
  /// Writes the gradients of one sample's weight and location.
  KS_HOST_DEVICE void store(int sample, LevelSpan level, float weight, BilinearGradient bilinear) const {
    weightGradient[sample] = bilinear.value;
    locationGradient[2 * sample] = weight * static_cast<float>(level.width) * bilinear.x;
    locationGradient[(2 * sample) + 1] = weight * static_cast<float>(level.height) * bilinear.y;
  }
};

/// A `workspace_size` function.
template <bool Fused>
KsStatus accumulatorsSize(const KsCall* call, std::size_t* bytes) {
  return withSamples<Args, Fused>(*call, [&](const auto& args) {
    *bytes = args.accumulatorsBytes();
    return kOk;
  });
}

}  // namespace ks::ms_deform_attn_backward
