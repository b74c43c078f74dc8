// What an instruction does, from its SASS text.
#pragma once

#include "profiling/model/listing.h"

namespace ks::sass {

inline constexpr std::size_t kInstructionBytes = 16;

/// "LDG.E.64" for "@P0 LDG.E.64 R2, [R4.64]".
std::string_view mnemonic(const Instruction& instruction);
/// "LDG"
std::string_view opcode(const Instruction& instruction);

bool isLocalAccess(const Instruction& instruction);
bool isAtomic(const Instruction& instruction);
/// Arithmetic in double precision, or a conversion to or from it.
bool isFp64(const Instruction& instruction);
bool isBarrier(const Instruction& instruction);

/// The floating-point operations of all of its executions.
double flopsOf(const Instruction& instruction);

/// The samples of each instruction, with a wait moved from the instruction that waits to the load, store or
/// barrier that it waits for. Samples of warps that were ready to issue are left out.
std::vector<double> samplesByOrigin(std::span<const Instruction> code);

/// CUDA's own subroutines, such as those of pow and of division, have no lines of their own, and inherit the
/// kernel's last. This moves each to the line that calls it most. A call's operand must be an offset into
/// `code`.
void placeSubroutines(std::span<Instruction> code);

/// Whether the file is one of CUDA's or the system's headers, whose lines say nothing to a kernel's author.
bool isSystemHeader(std::string_view path);

}  // namespace ks::sass
