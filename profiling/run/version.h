#pragma once

#include <string_view>

namespace ks {

extern const char* const kVersion;
/// The compilers, build type and GPU architectures.
extern const char* const kBuild;

/// The tools and folders that this program was built with, which are tried first for the user's code.
namespace built_with {
extern const char* const kCxx;
extern const char* const kNvcc;
extern const char* const kCudaRoot;
extern const char* const kTorchRoot;
}  // namespace built_with

/// A file of resources/kernels, or "kernelscope.h"; null if there is none of that name.
const char* resource(std::string_view name);

}  // namespace ks
