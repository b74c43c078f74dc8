// A kernel, a reference or a problem file in Python.
#pragma once

#include "profiling/user_code/kernel_host.h"

namespace ks {

/// Reads the text alone, and follows the imports and file names that lie beside the file.
void scanPython(KernelFile& file);
std::filesystem::path snapshotPython(const KernelFile& file, const Constants& constants, KernelHost& host);
std::unique_ptr<UserModule> loadPython(const KernelFile& file, const std::filesystem::path& built,
                                       const Constants& constants, KernelHost& host);

}  // namespace ks
