// What TF32 and 16 bits do to the values of a float32 output.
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

/// An output that was returned as float16, with the expected value in the place of each infinity that
/// stands for a value beyond float16's range.
Array withoutFloat16Overflow(const Array& expected, const Array& actual);

}  // namespace ks
