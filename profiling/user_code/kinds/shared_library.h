// Shared libraries, which export launchers through KS_KERNEL or register torch ops when they are loaded.
#pragma once

#include "profiling/user_code/kernel_host.h"

namespace ks {

void scanLibrary(KernelFile& file);
std::unique_ptr<UserModule> loadLibrary(const KernelFile& file, const std::filesystem::path& built,
                                        const Constants& constants, KernelHost& host);

}  // namespace ks
