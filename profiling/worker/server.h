#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/core/op.h"
#include "profiling/worker/python/interpreter.h"

namespace ks {

/// The worker's main: answers a supervisor on the socket given as `--fd=N`, or with `--stdio` on standard
/// input and output, until that closes. `python` is null unless Python has loaded the worker.
int serve(std::span<char*> arguments, std::vector<std::unique_ptr<Op>> ops,
          const PythonCallbacks* python = nullptr);

}  // namespace ks
