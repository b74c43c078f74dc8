// An op's parameters that a file gives in another form than one number under the parameter's name: as text,
// as a list, as the length of an axis, or as a packed batch's offsets.
#pragma once

#include <optional>

#include "kernels/core/spec.h"
#include "profiling/io/input.h"

namespace ks {

struct CapturedParam {
  std::string source;  ///< the name of the tensor or text that it comes from
  Array value;         ///< one number, or the bytes of a choice
  std::string note{};  ///< how the value was derived, if that is not plain
};

/// Looks among the input's texts and among `spare`, the tensors that nothing else has taken. Throws
/// InputError for a value that the parameter cannot have, and AmbiguousInput where the file gives several or
/// an unreadable one.
std::optional<CapturedParam> findCapturedParam(const Input& input, const OpSpec& spec, const ParamSpec& param,
                                               const Arrays& spare);

/// The number of queries in each cloud that pointops' `new_offset` gives, where the op is to pick the queries
/// itself.
std::optional<CapturedParam> samplesFromOffsets(const Input& input, const Arrays& spare);

/// The parameter that says how many rows the op's `indices` point into, where none of its inputs has that
/// axis. That is N or M of a backward pass. Null for any other op.
const ParamSpec* indexedRowsParam(const OpSpec& spec);

/// The names of what the file holds besides its tensors: texts, and whatever could not be read.
std::vector<std::string> skippedNames(const Input& input);

}  // namespace ks
