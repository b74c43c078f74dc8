// Branch-free activations that each take one exponential and one reciprocal. They are cheap enough for the
// tuned variants to be bound by memory bandwidth.
#pragma once

#include "kernels/ops/bias_act/formulas.h"

namespace ks::bias_act {

/// An approximation of exp(x) for x from -87 to 87.
/// @tparam T The type that the activation is rounded to. For a 16-bit one, a CPU takes a shorter polynomial,
/// whose relative error of 3e-6 is under a hundredth of float16's rounding.
template <class T>
KS_CONVERSION float fastExp(float x) {
#ifdef __CUDA_ARCH__
  return __expf(x);
#else
  // exp(x) = 2^n * exp(r), where r = x - (n * ln 2). Adding 1.5 * 2^23 rounds x / ln 2 to the integer n, and
  // leaves it in the low bits.
  constexpr float kShift = 0x1.8p23F;
  const float shifted = x * 1.44269504F + kShift;
  const float n = shifted - kShift;
  float series = 0;
  if constexpr (kIsFloat<T>) {
    // For accuracy, ln 2 is split into a high and a low part.
    const float r = x - n * 0x1.62e4p-1F - n * 0x1.7f7d1cp-20F;
    const float tail = 1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720 + r * (1.0F / 5040)));
    series = 1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * tail)));
  } else {
    const float r = x - n * 0.693147181F;
    series = 1 + r * (0.99996683F + r * (0.500030141F + r * (0.167874863F + r * 0.0415138593F)));
  }
  return series * sameBits<float>((sameBits<std::uint32_t>(shifted) + 127U) << 23U);
#endif
}

KS_CONVERSION float fastReciprocal(float x) {
#ifdef __CUDA_ARCH__
  return __fdividef(1, x);
#else
  return 1 / x;
#endif
}

/// Returns the activation's value and derivative at z.
/// @tparam Kind The activation.
/// @tparam T As for fastExp.
template <Activation Kind, class T = float>
KS_CONVERSION Activated<float> fastActivation(float z) {
  // The gate is constant outside these bounds, and nothing overflows inside them. A NaN propagates.
  constexpr float kLow = Kind == Activation::Gelu ? -13 : (Kind == Activation::GeluTanh ? -9.5F : -80);
  constexpr float kHigh = Kind == Activation::Mish ? 20 : -kLow;
  const float clampedBelow = choose(z < kLow, kLow, z);
  const float clamped = choose(clampedBelow > kHigh, kHigh, clampedBelow);
  float gate = 0;
  float gateSlope = 0;
  if constexpr (Kind == Activation::Gelu) {
    // The tail of the normal distribution, by Abramowitz and Stegun's formula 7.1.26, with an error under
    // 7.5e-8.
    const float gaussian = fastExp<T>(-0.5F * clamped * clamped);
    const float t = fastReciprocal(1 + static_cast<float>(0.3275911 * kRootOfHalf) * fabsf(clamped));
    const float tail =
        gaussian * t *
        (0.127414796F + t * (-0.142248368F + t * (0.7107068705F + t * (-0.7265760135F + t * 0.5307027145F))));
    gate = choose(clamped < 0, tail, 1 - tail);
    gateSlope = static_cast<float>(kRootOfTwoOverPi / 2) * gaussian;
  } else if constexpr (Kind == Activation::Mish) {
    const float e = fastExp<T>(clamped);
    const float numerator = e * (e + 2);
    const float inverse = fastReciprocal(numerator + 2);
    gate = choose(clamped > 9, 1, numerator * inverse);
    gateSlope = 4 * (e * inverse) * ((e + 1) * inverse);
  } else {
    constexpr float kLinear = Kind == Activation::Silu ? 1 : static_cast<float>(2 * kRootOfTwoOverPi);
    constexpr auto kCube = static_cast<float>(2 * kRootOfTwoOverPi * kCubic);
    const float square = clamped * clamped;
    const float e = fastExp<T>(Kind == Activation::Silu ? -clamped : -clamped * (kLinear + kCube * square));
    gate = fastReciprocal(1 + e);
    gateSlope = gate * (e * gate) * (Kind == Activation::Silu ? 1 : kLinear + 3 * kCube * square);
  }
  return {clampedBelow * gate, gate + clamped * gateSlope};
}

}  // namespace ks::bias_act
