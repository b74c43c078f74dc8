// Builds a user's source into a library, in the worker, since that is where the GPU and its compiler are.
#pragma once

#include "profiling/user_code/kernel_file.h"
#include "profiling/user_code/tools.h"

namespace ks {

/// $KERNELSCOPE_CACHE, or else kernelscope/kernels in the user's cache folder.
std::filesystem::path cacheDirectory();

struct Target {
  std::string architecture;  ///< of the GPU: "90"
  std::string processor;     ///< the CPU's name, since code is built for it alone
};

/// Returns the library, which is kept for as long as the source, all that it includes, the flags and the
/// compiler stay the same. Throws InputError with the compiler's messages, or MachineError if there is no
/// compiler, or no room on the disk.
std::filesystem::path compile(const KernelFile& file, const std::map<std::string, std::string>& constants,
                              const Target& target);

}  // namespace ks
