#pragma once

#include "kernels/core/json.h"
#include "profiling/io/source.h"
#include "profiling/io/unused.h"

namespace ks {

/// Gives a file to `parse`, and returns its entry in an input's `files`. The hash is made meanwhile, on
/// another thread, and what both have passed is given back, so that a large file is never in memory whole.
Json readRecorded(const char* role, const std::filesystem::path& path, const Progress& progress,
                  const std::function<void(Source&)>& parse);

Json toJson(const Unused& unused);
/// Whether the path is that of one of an input's `files`.
bool isRecorded(const Json& files, const std::filesystem::path& path);

}  // namespace ks
