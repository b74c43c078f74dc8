// Tells from a float32 output's values that it was computed in TF32 or in 16 bits.
#pragma once

#include <optional>

#include "kernels/core/op.h"

namespace ks {

/// Names an output that has no more significant bits than float16, while the reference's has.
std::optional<std::string> findRoundedTo16Bits(const OpSpec& spec, const Outputs& expected,
                                               const Outputs& actual);

/// Adds to the judgement of a wrong output that lower precision is, or may be, the cause.
Judgement namedIfLowerPrecision(const OpSpec& spec, const Outputs& expected, const Outputs& actual,
                                Judgement wrong);

}  // namespace ks
