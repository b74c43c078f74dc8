// What the float64 answers of both passes share. It uses nothing of the kernels.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/core/array.h"
#include "kernels/harness/sum_error.h"

namespace ks::corr_lookup {

/// One sample, and the cells that it reads.
struct ExactSample {
  std::int64_t index;  ///< in the samples
  std::int64_t row;    ///< the offset of its row in the volume
  std::int64_t level;
  std::int64_t cells;  ///< of that level
  double position;     ///< in cells

  /// Calls visit(the value's index in the volume, its weight, the tolerance of that weight).
  ///
  /// The tolerance allows for an error in the position, such as grid_sample's normalised coordinates make.
  /// So it also covers the next cell on each side, whose weight is zero.
  template <class Visit>
  void forEachValue(Visit visit) const {
    const auto length = static_cast<double>(cells);
    if (std::isnan(position) || position <= -2 || position >= length + 1) return;
    const std::int64_t values = std::int64_t{1} << level;
    const double share = 1 / static_cast<double>(values);
    const double tolerance = share * (sumError(2 * values + 8) + 2 * kEpsilon * (length + 32));
    const auto lower = static_cast<std::int64_t>(std::floor(position));
    for (auto cell = std::max<std::int64_t>(lower - 1, 0); cell < std::min(lower + 3, cells); ++cell) {
      const double weight = share * std::max(1 - std::abs(position - static_cast<double>(cell)), 0.0);
      for (auto d = cell * values; d < (cell + 1) * values; ++d) visit(row + d, weight, tolerance);
    }
  }
};

/// Calls visit(ExactSample) for every sample. Those of one row are visited by one thread.
template <class Visit>
void forEachExactSample(const Shape& samples, const Array& coordinates, std::int64_t disparities,
                        Visit visit) {
  const auto levels = samples[1];
  const auto channels = samples[2];
  const auto taps = samples[3];
  const auto radius = taps / 2;
  const auto area = samples[4] * samples[5];
  const auto* x = coordinates.data<float>();
#pragma omp parallel for
  for (std::int64_t row = 0; row < coordinates.size() * channels; ++row) {
    const auto pixel = row / channels;
    for (std::int64_t level = 0; level < levels; ++level) {
      const auto plane = ((pixel / area * levels + level) * channels + row % channels) * taps;
      const double centre = std::ldexp(static_cast<double>(x[pixel]), -static_cast<int>(level));
      for (std::int64_t k = 0; k < taps; ++k) {
        visit(ExactSample{(plane + k) * area + pixel % area, row * disparities, level, disparities >> level,
                          centre + static_cast<double>(k - radius)});
      }
    }
  }
}

}  // namespace ks::corr_lookup
