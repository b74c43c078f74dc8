#pragma once

#include <memory>

#include "kernels/core/op.h"
#include "profiling/user_code/op_folder.h"

namespace ks {

/// Makes the op that a folder's spec describes. `device` is where its reference runs.
std::unique_ptr<Op> makeFolderOp(const OpFolder& folder, const UserVariant& reference, DeviceId device);

}  // namespace ks
