#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/api/op.h"

namespace ks {

/// The worker's main: answers a supervisor on the socket given as `--fd=N`, until that closes.
int serve(std::span<char*> arguments, const std::vector<std::unique_ptr<Op>>& ops);

}  // namespace ks
