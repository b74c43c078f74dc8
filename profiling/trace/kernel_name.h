// Kernels' names, which in C++ can run to thousands of characters. Each function takes a mangled name, a
// demangled one in GCC's or Nsight's spelling, or one that was cut short.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ks {

/// The function's name without its return type, namespaces and parameters. Template arguments stay if they
/// are few and plain, as in "fill<4, float>". Otherwise only the functors among them stay, as in
/// "vectorized_elementwise_kernel<CUDAFunctor_add>". Different kernels can have the same short name, so it is
/// no key.
std::string shortKernelName(std::string_view name);

/// A short name for each. Where different kernels would share one, each also gets some of the words that set
/// it apart, as in "k<AddFunctor> [Half]", or else a number.
std::vector<std::string> distinctShortNames(const std::vector<std::string>& names);

/// What GCC's and Nsight's spellings of a kernel have in common: its qualified name and template arguments.
/// Overloads have the same one.
std::string canonicalKernelName(std::string_view name);

/// Of more bytes than `longest`, it keeps the whole characters that fit, and adds an ellipsis.
std::string cutName(const std::string& name, std::size_t longest);

/// The function's name alone, which is what Nsight Systems calls the short name.
std::string kernelFunctionName(std::string_view name);

}  // namespace ks
