// Finds the compilers for a user's code: the one that an environment variable names, or else the one that
// KernelScope was built with, or else one on PATH.
#pragma once

#include "profiling/base/process.h"
#include "profiling/base/version.h"

namespace ks {

/// Blank if there is none.
inline std::filesystem::path findCxx() {
  const std::string chosen = variable("KERNELSCOPE_CXX");
  return findProgram(chosen.empty() ? Argv{built_with::kCxx, "c++", "g++", "clang++"} : Argv{chosen});
}

inline std::filesystem::path findNvcc() {
  const std::string chosen = variable("KERNELSCOPE_NVCC");
  return findProgram(chosen.empty() ? Argv{built_with::kNvcc, "nvcc", "/usr/local/cuda/bin/nvcc"}
                                    : Argv{chosen});
}

}  // namespace ks
