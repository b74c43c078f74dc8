#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/core/op.h"

namespace ks {

/// The worker's main: answers a supervisor on the socket given as `--fd=N`, or with `--stdio` on standard
/// input and output, until that closes.
int serve(std::span<char*> arguments, std::vector<std::unique_ptr<Op>> ops);

}  // namespace ks
