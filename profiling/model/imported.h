// Results from a file, as a run: nvbench's JSON, Google Benchmark's, or a JSON report of ours.
#pragma once

#include "profiling/model/run_folder.h"

namespace ks {

/// Whether it is a .json file that begins as one of those does.
bool isJsonResults(const std::filesystem::path& path);

/// A run folder, its run.json, or such a file. A benchmark becomes an op, and its settings variants. Throws
/// InputError.
Run loadJsonResults(const std::filesystem::path& path);

}  // namespace ks
