// A report's charts, as SVG, which needs no Qt.
#pragma once

#include "profiling/analysis/sweep.h"
#include "profiling/report/report.h"

namespace ks {

/// A bar for each case that has a time, with its quartiles. There must be one.
Report::Chart timesChart(const std::string& title, std::span<const Case> group);
Report::Chart sweepChart(const std::string& title, const Sweep& sweep);

struct NamedChange {
  std::string name;
  Estimate ratio;
  Change::Outcome outcome;
};
Report::Chart changesChart(std::span<const NamedChange> changes, double threshold);

}  // namespace ks
