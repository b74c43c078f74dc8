// The inputs of a user's op that come from the open cloud or pair.
#pragma once

#include "profiling/user_code/op_folder.h"

namespace ks {

/// Adds the sizes that follow the input. Throws InputError if the input cannot fill a port.
Params withSizesOfInput(const OpFolder& op, const Arrays& input, Params params);

/// The values of a port that has a source, in its shape and dtype. It is empty if the port takes features,
/// the cloud has none, and the spec says how to generate them.
Array takeFromInput(const OpFolder& op, std::size_t port, const Shape& shape, const Arrays& input);

/// The colours and intensity of the points that the port has taken, for pictures.
Arrays attributesOfPoints(const OpSpec& spec, std::size_t port, const Shape& shape, const Arrays& input);

/// The first batch item of a port that has a source, as [rows,columns,channels] float32.
Array firstItemOf(const OpSpec& spec, std::size_t port, const Array& values);

}  // namespace ks
