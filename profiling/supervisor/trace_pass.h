#pragma once

#include "profiling/supervisor/group_run.h"

namespace ks {

/// Runs the cases that got a time once more under nsys, and keeps its files in the run folder. No row
/// changes. What goes wrong is noted in run.json, short of a lost connection or a stop.
void recordTrace(RunContext& context, const Plan& plan);

}  // namespace ks
