#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>

namespace ks {

/// Seeded numbers that are the same with every standard library, which its distributions' are not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// In [low, high].
  std::int64_t integer(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  /// In [low, high).
  float uniform(float low = 0, float high = 1) {
    return low + (high - low) * std::ldexp(static_cast<float>(engine_() >> 40U), -24);
  }
  float normal() {
    const float radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi_v<float> * uniform());
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace ks
