// Compiles a user's source into a library, and caches it. This happens in the worker, since that is where the
// GPU and its compiler are.
#pragma once

#include "profiling/user_code/kernel_host.h"

namespace ks {

/// $KERNELSCOPE_CACHE, or else kernelscope/kernels in the user's cache folder.
std::filesystem::path cacheDirectory();

/// Returns the library, which is reused for as long as the source, all that it includes, the flags and the
/// compiler stay the same. `processor` is the CPU's name, since the code is built for that CPU alone. Throws
/// InputError with the compiler's messages, or MachineError if the disk is full. `waiting` is as in
/// runToCompletion.
std::filesystem::path compileCached(const KernelFile& file, const Constants& constants,
                                    const Compilation& compilation, const std::string& processor,
                                    const std::function<void()>& waiting);

}  // namespace ks
