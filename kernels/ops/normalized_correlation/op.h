#pragma once

#include "kernels/harness/dense/dense_op.h"

namespace ks::normalized_correlation {

/// One view's features in float64, with each group's channels scaled to unit length.
struct UnitVectors {
  /// `features` are float32. A vector whose squares overflow float32 becomes NaN, so that nothing that
  /// depends on it is checked.
  UnitVectors(const Array& features, std::int64_t groups);

  /// The offset of the first channel of the pixel that `norms` has at this index.
  std::int64_t firstOf(std::int64_t pixel) const { return (pixel / area * channels * area) + (pixel % area); }

  std::int64_t channels, area;
  Array units;  ///< [B,C,H,W]
  Array norms;  ///< [B,G,H,W], before they are clamped
};

/// The relative error of a float32 inverse norm, and of one product with it.
inline double normError(std::int64_t channels) { return (sumError(channels) / 2) + (2 * kEpsilon); }

std::unique_ptr<Op> makeOp();

}  // namespace ks::normalized_correlation
