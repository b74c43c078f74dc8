#pragma once

#include "profiling/analysis/roofline.h"
#include "profiling/report/case_in_run.h"
#include "profiling/report/chart.h"

namespace ks {

/// The roofline must have points. The subject's case is ringed.
ChartModel rooflineChart(const Roofline& roofline, const CaseInRun& subject);

}  // namespace ks
