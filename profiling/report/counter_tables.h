// The tables and charts of a case's counters, for the terminal, the window and the reports alike.
#pragma once

#include "profiling/report/case_in_run.h"
#include "profiling/report/chart.h"
#include "profiling/report/table.h"

namespace ks {

/// The fastest other right variant of the case's problem that has counters, or null.
const Case* rivalOf(const Run& run, const Case& row);

/// A row for each counter of a whole call, with a column for the case, its rival and its baseline, and the
/// change since that. `kernel` narrows the case's own column to one of its kernels.
Table counterTable(const CaseInRun& subject, const KernelCounters* kernel = nullptr);
/// A row for each of the call's kernels, the longest first.
Table kernelCounterTable(const Case& row);
Table hotLineTable(const Case& row);
/// The instructions of one line of a kernel, or all of them.
Table sassTable(std::span<const Instruction> code, const std::optional<SourceLine>& place);
/// What the baseline's diagnosis had and the case's has not, and the reverse. Blank without both.
std::string describeDiagnosisChange(const CaseInRun& subject);

/// "Long Scoreboard 62%, Barrier 20%". A warp that issues is not stalled, so it is not named.
std::string formatStalls(const Stalls& stalls, std::size_t maxReasons);
/// "32.0× wavefronts", "8.0× sectors" or "local memory"; blank if the instructions move nothing in excess.
std::string formatExcessTraffic(const InstructionCosts& costs);

/// One with nothing to show has no marks.
ChartModel throughputChart(const CounterValues& values, const std::string& variant);
ChartModel stallChart(const Stalls& stalls, const std::string& variant);

}  // namespace ks
