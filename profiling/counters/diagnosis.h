#pragma once

#include "profiling/model/case.h"
#include "profiling/model/listing.h"

namespace ks {

/// Why the row's call is not faster: its flaws, those with the most time at stake first, or else what bounds
/// it. The row gives the times and launches of a whole call, if it has them.
std::vector<Bottleneck> diagnose(const KernelProfile& profile, const Case& row);

/// Gives the row its counters, hot lines and diagnosis.
void attachProfile(const KernelProfile& profile, Case& row);

/// Makes one kernel of a report's launches of the same name, shape and cost. Where only the first launch of
/// each kernel was profiled, it stands for all of those in `work`.
void mergeLaunches(KernelProfile& profile, std::span<const GpuWork> work, bool firstOnly);

}  // namespace ks
