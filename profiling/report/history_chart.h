#pragma once

#include "profiling/analysis/history.h"
#include "profiling/report/chart.h"

namespace ks {

struct HistoryStep {
  std::string title;
  KernelResult result;
};

/// A kernel's time at each step round the one that is shown, which is ringed. A step that failed, has no time
/// or ran on another problem is marked along the top. `baseline` is a step too, or negative. A tip's
/// `caseIndex` is its step.
ChartModel historyChart(std::span<const HistoryStep> steps, int shown, int baseline);

}  // namespace ks
