#pragma once

#include "profiling/model/run_folder.h"

namespace ks::cli {

/// A case's bottlenecks and hot lines, and with `withCounters` its counters too. Nothing for a case without
/// counters.
void printDiagnosis(const Run& run, const Case& row, bool withCounters);
/// `inspect`, of a report of Nsight Compute's.
void printNcuReport(const Run& run, bool asJson);

}  // namespace ks::cli
