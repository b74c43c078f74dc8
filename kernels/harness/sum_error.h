// Bounds on the rounding error of a float32 sum of products, in any order of summation.
#pragma once

#include <cmath>
#include <cstdint>

namespace ks {

inline constexpr double kEpsilon = 0x1p-23;

/// The worst-case error, relative to the sum of the terms' magnitudes.
inline double sumError(std::int64_t terms) { return kEpsilon * (4 + static_cast<double>(terms) / 2); }

/// Up to here float32 holds every integer.
inline constexpr double kMaxExactSum = 0x1p24;

/// An absolute bound for sums so long that the worst case would hide real faults. `sizes` is the sum of the
/// terms' magnitudes. Where terms cancel, the rounding errors are independent and grow as sqrt(n). Where they
/// do not, as with equal terms, all may have one sign and grow as n. A sum of small integers is exact.
inline double longSumError(std::int64_t terms, double sizes, double sum, bool ofIntegers = false) {
  if (ofIntegers && sizes <= kMaxExactSum) return 0;
  const auto count = static_cast<double>(terms);
  return kEpsilon * ((4 + 2 * std::sqrt(count)) * sizes + count / 4 * std::abs(sum));
}

}  // namespace ks
