// The tables on a trace's operators, and on what changed between two traces.
#pragma once

#include <span>

#include "profiling/analysis/trace_comparison.h"
#include "profiling/report/report.h"
#include "profiling/trace/operators.h"

namespace ks {

/// A row for each, with the name last.
Table operatorTable(const Trace& trace, std::span<const OperatorTime> operators);

/// Without those that did not change at all.
Table workChangeTable(const TraceComparison& comparison);
Table operatorChangeTable(const TraceComparison& comparison);
/// "GPU time went from 10.0 ms to 12.0 ms: +2.00 ms (+20.0%)."
std::string headlineOf(const TraceComparison& comparison);
/// What the figures are for, and what they cannot say.
std::string caveatOf(const TraceComparison& comparison);
/// The tables that have rows, each cut to `top` rows unless that is 0.
std::vector<Report::Section> sectionsOf(const TraceComparison& comparison, std::size_t top);
Report reportOn(const TraceComparison& comparison);

}  // namespace ks
