// Finds the compilers for a user's code: the one that an environment variable names, or else the one that
// KernelScope was built with, or else one on PATH. Also finds the libtorch to compile it against.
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

/// Whether pip installed this program.
inline bool isWheel() { return std::string_view(built_with::kPythonPackage) == "."; }

/// The folder of the package torch that is installed beside ours; or else blank.
inline std::filesystem::path torchBesideWheel() {
  const std::filesystem::path torch = installPrefix().replace_filename("torch");
  return isWheel() && std::filesystem::exists(torch / "lib/libc10.so") ? torch : "";
}

/// The folder with the `include` and `lib` of the worker's libtorch. conda's PyTorch has only links to it.
inline std::filesystem::path findLibtorch() {
  const std::filesystem::path torch = torchBesideWheel();
  if (torch.empty() || !std::filesystem::exists(torch / "share/cmake/Torch")) return built_with::kTorchRoot;
  return std::filesystem::canonical(torch / "share/cmake/Torch").parent_path().parent_path().parent_path();
}

}  // namespace ks
