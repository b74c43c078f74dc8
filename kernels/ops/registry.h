#pragma once

#include <memory>
#include <vector>

#include "kernels/core/op.h"

namespace ks {

/// One op for each folder of kernels/ops, with its spec loaded, in the order of their `place`.
std::vector<std::unique_ptr<Op>> builtInOps();

}  // namespace ks
