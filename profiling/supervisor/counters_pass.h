#pragma once

#include "profiling/supervisor/group_run.h"

namespace ks {

/// Of a finished run, the timed GPU cases that `arguments` choose, and beside those the fastest of each
/// problem.
std::vector<Case> casesToProfile(const RunArguments& arguments, std::span<const Case> cases);

/// Calls each of those once more, under Nsight Compute, and gives it counters and a diagnosis. Where there
/// are no counters, a case gets what needs none, and the run says why.
void collectCounters(RunContext& context, const Plan& plan);

}  // namespace ks
