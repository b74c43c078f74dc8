// Kernels' names, which in C++ can run to thousands of characters. Each function takes a mangled name, a
// demangled one in GCC's or Nsight's spelling, or one that was cut short.
#pragma once

#include <string>
#include <string_view>

namespace ks {

/// The function's name without its return type, namespaces and parameters. Template arguments stay if they
/// are few and plain, as in "fill<4, float>". Otherwise only the functors among them stay, as in
/// "vectorized_elementwise_kernel<CUDAFunctor_add>". Different kernels can have the same short name, so it is
/// no key.
std::string shortKernelName(std::string_view name);

/// The function's name alone, which is what Nsight Systems calls the short name.
std::string kernelFunctionName(std::string_view name);

}  // namespace ks
