// CUDA, C++ and C source files, which the worker compiles into shared libraries.
#pragma once

#include "profiling/user_code/kernel_host.h"

namespace ks {

void scanSource(KernelFile& file);
bool hasNvcc();

std::filesystem::path buildCuda(const KernelFile& file, const Constants& constants, KernelHost& host);
std::filesystem::path buildCpp(const KernelFile& file, const Constants& constants, KernelHost& host);
std::filesystem::path buildC(const KernelFile& file, const Constants& constants, KernelHost& host);

}  // namespace ks
