// A standard workload in another precision. Its name is the workload's with the dtype: "g8@bfloat16".
#pragma once

#include "kernels/core/op.h"

namespace ks {

inline constexpr const char* kPrecision = "precision";

struct WorkloadName {
  std::string standard;
  std::string precision;  ///< blank for the workload's own

  static WorkloadName parse(const std::string& name);
  std::string text() const;
};

/// Whether the spec lists this 16-bit workload in float32 too, as it does `g8_fp16` as `g8`.
bool hasFloat32Twin(const OpSpec& spec, const std::string& workload);

/// With the ports that accept 16-bit floats in that dtype.
Problem withPrecision(const OpSpec& spec, Problem problem, DType dtype);

/// `name` is without its op. `sweep` is the cloud that some workloads are made from.
Problem workloadProblem(const Op& op, const std::string& name, const Arrays& sweep);

}  // namespace ks
