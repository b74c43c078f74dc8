#pragma once

#include <array>
#include <cstdint>

#include "kernels/core/array.h"

namespace ks {

using Rgb = std::array<std::uint8_t, 3>;

/// Each ramp only gets lighter from its low end to its high one, so it can be read without colour vision.
enum class Ramp : std::uint8_t { Depth, Heat, Height, Glow, Relief };

struct ColourMap {
  Ramp ramp = Ramp::Depth;
  float low = 0;
  float high = 1;
  bool logarithmic = false;

  /// Values outside the range get the colour of its end, and NaN is grey.
  Rgb operator()(float value) const;
  /// [H,W] float32 to [H,W,3] uint8.
  Array paint(const Array& values) const;
};

/// One colour for each variant, from Okabe and Ito's and Tol's sets for colour-blind readers. A user variant
/// gets its colour from a hash of its name, or the next colour if that one is taken.
Rgb colourOfVariant(const std::string& variant);
/// Points of a cloud that only one side has.
inline constexpr Rgb kOnlyReference{70, 190, 255};
inline constexpr Rgb kOnlyKernel{255, 50, 110};

/// The value below which this fraction of the finite values lie; 0 if there are none.
float percentile(std::span<const float> values, double fraction);

}  // namespace ks
