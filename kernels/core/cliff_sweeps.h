// The sweeps of `bench` that look for performance cliffs in the sampling and search ops. Each step is a
// workload.
#pragma once

#include "kernels/core/spec.h"

namespace ks {

/// `--workload OP/cliffs` stands for all of the steps.
inline constexpr const char* kCliffs = "cliffs";

struct CliffSweep {
  std::string name;
  std::string axis;  ///< "cloud", or the parameter that grows
  /// Rising sizes, or the kinds of cloud with the uniform one first.
  std::vector<ParamValue> values;
  Params held;  ///< the sizes that stay the same

  bool variesCloud() const { return axis == "cloud"; }
  /// A step's name, without its op: "points_8193".
  std::string workloadOf(const ParamValue& value) const { return name + "_" + toString(value); }
};

/// Empty unless the op is a built-in sampling or search.
std::vector<CliffSweep> cliffSweepsOf(const OpSpec& spec);

}  // namespace ks
