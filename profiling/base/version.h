#pragma once

#include <string_view>

namespace ks {

extern const char* const kVersion;
/// The compilers, build type and GPU architectures.
extern const char* const kBuild;
/// The built-in ops, with spaces between.
extern const char* const kOpNames;
/// Those that the window runs on the sample scene, in the order of its list.
extern const char* const kSampleOpNames;

/// The tools and folders that this program was built with, which are tried first for the user's code.
namespace built_with {
extern const char* const kCxx;
extern const char* const kNvcc;
extern const char* const kCudaRoot;
extern const char* const kTorchRoot;
/// The Python whose PyTorch has that libtorch; blank if there is none.
extern const char* const kPython;
/// The folder of our Python package, from the prefix that holds `bin` and `lib`.
extern const char* const kPythonPackage;
/// 0 and blank without CUDA.
extern const int kCudaMajor;
extern const char* const kArchitectures;
}  // namespace built_with

/// A file of resources/kernels or resources/completion, an op's starter such as "OP/starter.txt", or
/// "kernelscope.h". Null if there is none of that name.
const char* resource(std::string_view name);

}  // namespace ks
