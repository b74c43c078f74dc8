// Which of an input's tensors are an op's ports and parameters, by `--port` and by their names.
#pragma once

#include <map>

#include "kernels/core/spec.h"
#include "profiling/io/input.h"

namespace ks {

/// The tensor of each port or parameter that has one.
using PortNames = std::map<std::string, std::string>;

PortNames matchNames(const Input& input, const OpSpec& spec);
/// Whether the op would run on the tensors themselves: they are all that it needs, and more than a cloud.
bool hasPortsOf(const Input& input, const OpSpec& spec);
/// Whether a tensor's shape and kind of number could be a port's, perhaps without the batch axis or with its
/// channels first. Named axes are not compared.
bool mayBePort(const Array& tensor, const PortSpec& port);
/// Whether the op could run once the user has said which tensor is which.
bool maySuit(const Input& input, const OpSpec& spec);

}  // namespace ks
