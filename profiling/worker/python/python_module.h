#pragma once

#include "profiling/user_code/kernel_host.h"
#include "profiling/worker/python/interpreter.h"

namespace ks {

/// The user's file, which Python runs once it knows the op. `ops` must outlive it.
std::unique_ptr<UserModule> pythonModule(const Interpreter& python, const KernelFile& file,
                                         const std::filesystem::path& snapshot, const Constants& constants,
                                         const std::vector<std::unique_ptr<Op>>& ops);

/// What Python needs to run a file.
Json describeSource(const KernelFile& file, const std::filesystem::path& snapshot,
                    const Constants& constants);

}  // namespace ks
