#pragma once

#include <cstddef>
#include <span>

namespace ks {

struct Summary {
  std::size_t count = 0;
  double median = 0;
  double lowerQuartile = 0;
  double upperQuartile = 0;
  double medianLow = 0;  ///< the ends of a 95% interval for the median
  double medianHigh = 0;
};

/// Interpolates linearly between the sorted samples, of which there must be at least one.
double quantile(std::span<const double> samples, double fraction);

/// The interval resamples blocks of consecutive samples, since neighbours share clocks and heat.
Summary summarise(std::span<const double> samples);

/// Whether either has under ten samples, which say little of its noise.
bool areTooFew(const Summary& a, const Summary& b);

/// Whether two times differ by more than their noise, and by more than the 2% that code's place in memory
/// alone can cause. With too few samples, noise is taken to be a factor of two.
bool areDifferent(const Summary& a, const Summary& b);

}  // namespace ks
