#pragma once

#include <string>

namespace ks {

/// The functions of a Python file, as TorchScript takes them; every line keeps its number. No Python runs, so
/// anything else that could change what they do is an InputError, which names `file` and the line.
std::string functionsIn(const std::string& file, std::string source);

}  // namespace ks
