// The one place that deletes runs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace ks {

/// What automatic reruns may take on the disk: $KERNELSCOPE_RERUNS_MB, or else 1 GB. Throws InputError.
std::uintmax_t maxRerunBytes();

/// Deletes runs in the folder `runs`, the oldest first, until the automatic reruns take at most `maxBytes`,
/// and returns their folders. All of this holds for a run that it deletes:
///
/// - The window made it unasked, in this very place, and it has ended.
/// - The user has not named it or chosen it as the baseline.
/// - A later complete run has the same ops, kernels and inputs.
/// - Each of its files is one that KernelScope wrote.
/// - None of `inUse` lies in it, and no other run in `runs` has an input there.
std::vector<std::filesystem::path> pruneReruns(const std::filesystem::path& runs, std::uintmax_t maxBytes,
                                               std::vector<std::filesystem::path> inUse);

}  // namespace ks
