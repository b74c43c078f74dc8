// Charts of a case's samples, which it must have, and of its sweeps.
#pragma once

#include "profiling/analysis/sweep.h"
#include "profiling/report/case_in_run.h"
#include "profiling/report/chart.h"

namespace ks {

/// A histogram.
ChartModel distributionChart(const CaseInRun& subject);
/// The samples in the order taken.
ChartModel sequenceChart(const Case& row);
/// With the size from which the GPU wins. `before` is the baseline's sweep, and may have no curves.
ChartModel sweepChart(const std::string& title, const Sweep& sweep, const Sweep& before = {});

}  // namespace ks
