#pragma once

#include <memory>

#include "kernels/core/op.h"
#include "profiling/user_code/op_folder.h"

namespace ks {

/// An op that follows from its folder's spec. Its answer in float64 is the reference's, run on float64
/// inputs.
std::unique_ptr<Op> makeUserOp(const OpFolder& folder, const TorchCallable& reference);

}  // namespace ks
