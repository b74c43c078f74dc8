// The activations, written as they are defined, with the standard math functions. The validator evaluates
// them in double, and the textbook kernels in float.
#pragma once

#include <cmath>

#include "kernels/ops/bias_act/launchers.h"

namespace ks::bias_act {

/// An activation's value at a point, and its derivative there.
template <class Real>
struct Activated {
  Real value, slope;
};

// NOLINTBEGIN(modernize-use-std-numbers): CUDA is compiled as C++17.
inline constexpr double kRootOfHalf = 0.70710678118654752;
inline constexpr double kRootOfTwoOverPi = 0.79788456080286536;
// NOLINTEND(modernize-use-std-numbers)
inline constexpr double kCubic = 0.044715;

/// Every activation is z * gate(z), where the gate goes from 0 to 1. The gate is constant beyond |z| = 100,
/// so its argument is clamped there.
/// @tparam Real float or double.
template <class Real>
KS_HOST_DEVICE Activated<Real> byDefinition(Activation kind, Real z) {
  using std::erfc, std::exp, std::log1p, std::tanh;
  const Real clamped = z < -100 ? -100 : (z > 100 ? 100 : z);
  const auto sigmoid = [](Real u) { return 1 / (1 + exp(-u)); };
  Real gate = 0;
  Real gateSlope = 0;
  if (kind == Activation::Gelu) {
    gate = erfc(-clamped * Real(kRootOfHalf)) / 2;
    gateSlope = Real(kRootOfTwoOverPi / 2) * exp(-clamped * clamped / 2);
  } else if (kind == Activation::GeluTanh) {
    const Real t = tanh(Real(kRootOfTwoOverPi) * clamped * (1 + Real(kCubic) * clamped * clamped));
    gate = (1 + t) / 2;
    gateSlope = (1 - t * t) * Real(kRootOfTwoOverPi / 2) * (1 + Real(3 * kCubic) * clamped * clamped);
  } else if (kind == Activation::Silu) {
    gate = sigmoid(clamped);
    gateSlope = gate * (1 - gate);
  } else {
    gate = tanh(log1p(exp(clamped)));
    gateSlope = (1 - gate * gate) * sigmoid(clamped);
  }
  return {(z < 0 ? clamped : z) * gate, gate + clamped * gateSlope};
}

}  // namespace ks::bias_act
