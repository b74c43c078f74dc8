// A user's op: a folder with spec.json, a reference, and any number of kernels. docs/own-ops.md has the
// format.
#pragma once

#include <filesystem>
#include <vector>

#include "kernels/core/array.h"
#include "kernels/core/spec.h"
#include "profiling/model/request.h"

namespace ks {

/// How an input is generated.
struct Fill {
  bool normal = true;
  /// The mean and deviation; or the ends of a uniform range. A text is the name of a parameter.
  ParamValue first = 0.0, second = 1.0;
};

struct OpFolder {
  std::filesystem::path path;  ///< absolute
  OpSpec spec;
  std::vector<Fill> fills;
  double tolerance = 0;   ///< as a share of the signal; 0 to follow the outputs' types
  bool readsAll = false;  ///< whether every input counts toward the floor
  std::filesystem::path reference;
  std::vector<std::filesystem::path> kernels;

  /// Reads the spec alone. Throws InputError.
  static OpFolder read(const std::filesystem::path& folder);
};

/// The type that follows the brackets of an own op's shape.
DType typeOf(const PortSpec& port);

/// Runs the reference on the CPU too, beside a GPU's.
inline constexpr const char* kReferenceOnCpu = "reference-cpu";

}  // namespace ks
