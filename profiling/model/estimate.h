// How well a time, or a figure made of times, is known. docs/measuring.md gives the method.
#pragma once

namespace ks {

struct Case;
struct Series;

/// A positive figure, and the interval in which another run would find it.
struct Estimate {
  double value, low, high;

  static Estimate exactly(double value) { return {value, value, value}; }
  /// A ratio, or its inverse if that is larger.
  Estimate atLeastOne() const { return value >= 1 ? *this : Estimate{1 / value, 1 / high, 1 / low}; }
  /// The power of ten of its last known digit: the first that the interval's width reaches, and at most the
  /// `maxDigits`-th.
  int lastKnownPlace(int maxDigits = 3) const;
  double rounded(int maxDigits = 3) const;
};

Estimate operator+(const Estimate& a, const Estimate& b);
Estimate operator/(const Estimate& a, const Estimate& b);

/// The factor by which two runs of the same code differ, beyond what their samples show.
double driftOf(const Case& row, const Series& series);
/// The median of one of the row's series, in milliseconds.
Estimate timeOf(const Case& row, const Series& series);

}  // namespace ks
