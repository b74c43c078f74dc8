#pragma once

#include "kernels/core/op.h"

namespace ks {

/// What becomes of a given parameter that does not apply to captured tensors.
enum class Inapplicable : std::uint8_t { Rejected, Dropped };

/// The parameters that tensors of their names stand for, less those that are `given`. Throws InputError.
Params paramsAmong(const Arrays& tensors, const OpSpec& spec, const Params& given = {});

/// The op's problem on tensors that are named after its ports. They are checked against the ports' shapes;
/// one that lacks only the batch axis gets it. A tensor of one element may stand for a parameter that is not
/// given, and one of bytes for a choice. Throws InputError.
Problem capturedProblem(const Op& op, const Arrays& tensors, Params params,
                        Inapplicable inapplicable = Inapplicable::Rejected);

}  // namespace ks
