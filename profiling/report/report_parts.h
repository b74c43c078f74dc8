// What the reports on a run and on a comparison share.
#pragma once

#include "profiling/report/report.h"

namespace ks {

/// "fps, samples=512", or the workload.
std::string titleOfProblem(const Run& run, const Case& row);
/// When, where and on what it ran.
Table machineOf(const Run& run);
/// One row for each of a list of objects, with the values at these keys.
Table flattened(const Json& objects, const std::vector<std::string>& keys);

}  // namespace ks
