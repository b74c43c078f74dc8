#pragma once

#include <memory>

#include "kernels/core/op.h"
#include "profiling/user_code/op_folder.h"

namespace ks {

/// Makes the op that a folder's spec describes. Its expected result is what the reference gives for float64
/// inputs.
std::unique_ptr<Op> makeUserOp(const OpFolder& folder, const TorchCallable& reference);

}  // namespace ks
