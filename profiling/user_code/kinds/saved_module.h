// A reference that is a module saved by torch.jit.save.
#pragma once

#include "profiling/user_code/kernel_host.h"

namespace ks {

std::unique_ptr<UserModule> loadSavedModule(const KernelFile& file, const std::filesystem::path& built,
                                            const Constants& constants, KernelHost& host);

}  // namespace ks
