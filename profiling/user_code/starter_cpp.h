// The part of a starting CUDA or C++ kernel that follows from the spec of a user's op.
#pragma once

#include <string>

#include "kernels/core/spec.h"

namespace ks {

/// The struct Args, with a member for each port, parameter and axis, and an empty work().
std::string cppStarterBody(const OpSpec& spec, bool isCuda);

}  // namespace ks
