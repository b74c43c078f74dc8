#pragma once

#include "kernels/core/spec.h"
#include "profiling/io/input.h"

namespace ks {

/// What one op takes from an input that has tensors.
struct Binding {
  /// The arrays are the op's ports and parameters, by name. Otherwise they are the cloud's, from which the op
  /// makes its ports, and perhaps its `features`.
  bool captured = false;
  Arrays arrays;
  Params params;  ///< from the tensors beside a cloud
  /// What was renamed or transposed, and which tensors the op does not use.
  std::vector<std::string> notes;
};

/// Throws InputError if the op lacks a port, and AmbiguousInput if a tensor that it would pass over could be
/// one of its ports or parameters. Nothing is asked about the parameters that the user has `given`.
Binding bindTensors(const Input& input, const OpSpec& spec, const Params& given);

}  // namespace ks
