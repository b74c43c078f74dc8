#pragma once

#include <memory>

#include "kernels/api/op.h"
#include "profiling/own/op_folder.h"

namespace ks {

/// An op that follows from its folder's spec. Its answer in float64 is the reference's, run on float64
/// inputs.
std::unique_ptr<Op> makeOwnOp(const OpFolder& folder, const Hosted& reference);

}  // namespace ks
