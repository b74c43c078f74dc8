// What an output of a user's op is compared with, and how closely. docs/own-ops.md has the formula.
#pragma once

#include "kernels/core/op.h"

namespace ks {

struct ToleranceRule {
  double relative = 0;  ///< to the output's spread; 0 for the default of its dtype
  /// Whether it widens to a few times the reference's own error, and allows for long sums of positive terms.
  /// A problem file needs that, since it may hold a whole network and states no tolerance.
  bool followsReference = false;
};

/// `inFloat64` is the reference's output for float64 inputs, or empty if there is none; `own` is its ordinary
/// output.
Exact withTolerances(const Array& inFloat64, const Array& own, const ToleranceRule& rule);

}  // namespace ks
