#pragma once

#include <cstdint>
#include <cstdio>

#include "kernels/core/error.h"

namespace ks {

enum ExitCode : std::uint8_t { kFine = 0, kKernelFailed = 1, kBadInput = 2, kMachineLacks = 3 };

/// Runs a program's body, and turns what it throws into a message and an exit code.
inline int guardedMain(int (*body)(int, char**), int argc, char** argv) {
  try {
    return body(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kernelscope: %s\n", error.what());
    return dynamic_cast<const InputError*>(&error) != nullptr ? kBadInput : kMachineLacks;
  }
}

}  // namespace ks
