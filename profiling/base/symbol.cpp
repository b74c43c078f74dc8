#include "profiling/base/symbol.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace ks {

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return text && symbol.starts_with("_Z") ? text.get() : symbol;
}

std::string plainKernelName(const std::string& symbol) {
  std::string plain = demangled(symbol);
  for (const std::string_view noise : {"(anonymous namespace)::", "void "}) {
    for (auto at = plain.find(noise); at != std::string::npos; at = plain.find(noise))
      plain.erase(at, noise.size());
  }
  return plain;
}

}  // namespace ks
