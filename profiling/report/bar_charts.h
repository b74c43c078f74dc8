// Charts with a row for each time. One with nothing to show has no marks.
#pragma once

#include "profiling/report/case_in_run.h"
#include "profiling/report/chart.h"

namespace ks {

struct BarLayout {
  bool isNarrow = false;                                     ///< it has half of the window's width
  std::ptrdiff_t maxBars = std::numeric_limits<int>::max();  ///< of a longer list, those round the case
};

/// The variants of the case's problem.
ChartModel variantsChart(const std::string& title, const CaseInRun& subject, BarLayout layout = {});
/// The ways that the case was timed on a GPU.
ChartModel modesChart(const CaseInRun& subject);
/// Each of the case's stages, under the reference's.
ChartModel stagesChart(const CaseInRun& subject);

struct NamedChange {
  std::string name;
  Estimate ratio;
  Change::Outcome outcome;
};
ChartModel changesChart(std::span<const NamedChange> changes, double threshold);

/// The variant's own colour for the headline time, and a paler one for any other mode.
Rgb colourOf(const Case& row, const Series* series);

}  // namespace ks
