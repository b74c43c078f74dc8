#pragma once

#include <string>

namespace ks {

/// A C++ symbol as it is written in source. Any other name is returned as it is.
std::string demangled(const std::string& symbol);

}  // namespace ks
