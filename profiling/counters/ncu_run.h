#pragma once

#include "profiling/counters/ncu_report.h"
#include "profiling/model/run_folder.h"

namespace ks {

/// A report of Nsight Compute's as a run, with a case for each launch. `path` is the report's file.
Run runOf(const std::filesystem::path& path, const NcuReport& report);

}  // namespace ks
