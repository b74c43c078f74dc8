#pragma once

#include "profiling/io/facts.h"
#include "profiling/io/source.h"

namespace ks {

/// Gives a file to `parse`, and returns its entry in an input's `files`. The hash is made meanwhile, on
/// another thread, and what both have passed is given back, so that a large file is never in memory whole.
InputFile readRecorded(InputFile::Role role, const std::filesystem::path& path, const Progress& progress,
                       const std::function<void(Source&)>& parse);

/// Whether the path is that of one of an input's `files`.
bool isRecorded(const std::vector<InputFile>& files, const std::filesystem::path& path);

}  // namespace ks
