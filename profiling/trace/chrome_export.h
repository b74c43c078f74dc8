#pragma once

#include "profiling/io/source.h"
#include "profiling/trace/trace.h"

namespace ks {

/// In Chrome's JSON format, for Perfetto. Launches become arrows. The file appears whole or not at all.
void exportChromeJson(const Trace& trace, const std::filesystem::path& file, const Progress& progress = {});

}  // namespace ks
