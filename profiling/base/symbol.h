#pragma once

#include <string>

namespace ks {

/// A C++ symbol as it is written in source. Any other name is returned as it is.
std::string demangled(const std::string& symbol);
/// Likewise, without the "void " and "(anonymous namespace)::" that nearly every kernel has.
std::string plainKernelName(const std::string& symbol);

}  // namespace ks
