#pragma once

#include "profiling/io/facts.h"
#include "profiling/io/source.h"

namespace ks {

/// Passes a file to `parse`, and returns its entry for an input's `files`. Another thread hashes the file
/// meanwhile. Pages that both have read are released, so a large file is never in memory all at once.
InputFile readRecorded(InputFile::Role role, const std::filesystem::path& path, const Progress& progress,
                       const std::function<void(Source&)>& parse);

/// Whether the path is that of one of an input's `files`.
bool isRecorded(const std::vector<InputFile>& files, const std::filesystem::path& path);

}  // namespace ks
