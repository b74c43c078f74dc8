// Results from a run folder, or from any file that holds some.
#pragma once

#include "profiling/model/run_folder.h"

namespace ks {

/// A report of Nsight Compute's, or a .json file that loadJsonResults() reads.
bool isResultsFile(const std::filesystem::path& path);

/// A run folder, its run.json, or such a file. Throws InputError, or MachineError if it needs an ncu and
/// there is none. `waiting` is called often while ncu runs, from several threads, and may throw to end it.
Run loadResults(const std::filesystem::path& path, const std::function<void()>& waiting = {});

}  // namespace ks
