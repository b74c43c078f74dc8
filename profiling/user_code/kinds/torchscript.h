// References in TorchScript: a Python function that libtorch compiles, or a module from torch.jit.save.
#pragma once

#include "profiling/user_code/kernel_host.h"

namespace ks {

std::unique_ptr<UserModule> loadScriptSource(const KernelFile& file, const std::filesystem::path& built,
                                             KernelHost& host);
std::unique_ptr<UserModule> loadSavedModule(const KernelFile& file, const std::filesystem::path& built,
                                            KernelHost& host);

}  // namespace ks
