// A kernel's SASS with its source lines, from nvdisasm, which needs no counters.
#pragma once

#include <filesystem>

#include "profiling/model/listing.h"

namespace ks {

/// The instructions of each function, by its demangled name.
using Disassembly = std::map<std::string, std::vector<Instruction>>;

/// Beside nvcc, or on PATH. Blank if there is none.
std::filesystem::path findNvdisasm();
/// From the output of `nvdisasm --print-code --print-line-info-inline`.
Disassembly parseDisassembly(std::string_view text);
/// Empty if there is no nvdisasm, or it cannot read the cubin.
Disassembly disassemble(std::string_view cubin);

}  // namespace ks
