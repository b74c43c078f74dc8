// The SASS and the source of a case's kernels, with the counters of each instruction.
#pragma once

#include <compare>
#include <span>

#include "profiling/model/counters.h"

namespace ks {

struct SourceLine {
  std::string file{};  ///< blank without line information
  int line = 0;

  std::strong_ordering operator<=>(const SourceLine&) const = default;
  bool operator==(const SourceLine&) const = default;
  /// "mine.cu:30", or blank.
  std::string label() const;
};

struct Instruction {
  std::string sass{};
  /// The innermost line that is not in a header of CUDA's or of the system's.
  SourceLine source{};
  InstructionCosts costs{};
};

struct Listing {
  /// In the order of CaseCounters::kernels, and each in the order of its addresses.
  std::vector<std::vector<Instruction>> kernels{};
  /// The text of each file that could be found, by its path.
  std::map<std::string, std::string> sources{};

  /// Without its indentation. Blank if the file's text is not there.
  std::string textOf(const SourceLine& place) const;
};

/// A case's counters with their listing, as Nsight Compute's report or a disassembly gives them.
struct KernelProfile {
  CaseCounters counters{};
  Listing listing{};
};

InstructionCosts totalOf(std::span<const Instruction> instructions);
std::map<SourceLine, InstructionCosts> costsByLine(std::span<const Instruction> instructions);
/// The few lines with the greatest share of a call's time.
std::vector<HotLine> hottestLines(const KernelProfile& profile);

Json toJson(const Listing& listing);
void fromJson(const Json& json, Listing& listing);

}  // namespace ks
