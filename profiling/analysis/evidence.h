// A case's evidence in sentences, the same in the terminal and the window. Each is blank where there is
// nothing to say.
#pragma once

#include <filesystem>

#include "profiling/model/case.h"

namespace ks {

/// Why the cold, warm, graph and host times differ.
std::string explainModes(const Case& row);
/// Clocks, throttles and other processes.
std::string describeGpuState(const Case& row);
/// How many audits passed, and which could not run; and whether the bits repeat.
std::string summariseAudits(const Case& row);
std::string describeEdgeCases(const Case& row);
/// Blank unless any kernel that wrote a constant would pass on the row's input.
std::string describeDegenerate(const Case& row);
/// For a shell.
std::string replayCommand(const Case& row, const std::filesystem::path& folder);
/// For each kernel with several builds in the group, the fastest, and those that are as fast within noise.
std::vector<std::string> describeBestBuilds(std::span<const Case> cases, int group);
/// "132×1×1" becomes "132".
std::string formatDimensions(const std::array<int, 3>& sizes);

}  // namespace ks
