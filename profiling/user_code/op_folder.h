// A user's op: a folder with spec.json, a reference, and any number of kernels. docs/own-ops.md has the
// format.
#pragma once

#include <filesystem>
#include <vector>

#include "kernels/core/array.h"
#include "kernels/core/spec.h"
#include "profiling/model/request.h"
#include "profiling/user_code/kernel_file.h"
#include "profiling/user_code/port_roles.h"

namespace ks {

/// How an input is generated.
struct Fill {
  bool normal = true;
  /// The mean and standard deviation, or the ends of a uniform range. A string is the name of a parameter.
  ParamValue first = 0.0, second = 1.0;
  bool isGiven = false;  ///< by the spec, and not by default
};

struct OpFolder {
  std::filesystem::path path;  ///< absolute
  OpSpec spec;
  std::vector<Fill> fills;
  OutputRoles roles;
  /// For each data-dependent axis, a formula for the most that its length can be.
  std::map<std::string, std::string> upperBounds;
  double tolerance = 0;   ///< relative to the output's spread; 0 for the default of each output's type
  bool readsAll = false;  ///< whether every input counts toward the minimum traffic
  std::filesystem::path reference;
  const KernelKind* referenceKind = nullptr;
  std::vector<std::filesystem::path> kernels;

  /// Reads the spec, and finds the other files. Throws InputError.
  static OpFolder read(const std::filesystem::path& folder);
  KernelFile readReference() const { return KernelFile::read(reference, *referenceKind); }
};

/// A port of a user's op accepts exactly one dtype.
inline DType typeOf(const PortSpec& port) { return port.dtypes.front(); }

/// The variant that runs the reference on the CPU as well, when the chosen device is a GPU.
inline constexpr const char* kReferenceOnCpu = "reference-cpu";

}  // namespace ks
