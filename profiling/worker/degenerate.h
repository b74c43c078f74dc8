#pragma once

#include "kernels/core/op.h"

namespace ks {

/// Why a wrong kernel would pass on a problem with this answer: its first output is one value, or one row,
/// throughout. Blank if it is neither.
std::string whyDegenerate(const OpSpec& spec, const Outputs& answer);

}  // namespace ks
