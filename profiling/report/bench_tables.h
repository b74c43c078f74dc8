// What a `bench` run shows across its cases, for the terminal and the reports alike.
#pragma once

#include "profiling/analysis/cliffs.h"
#include "profiling/analysis/shortfalls.h"
#include "profiling/report/table.h"

namespace ks {

/// A run's kernels beside one kind of rival.
struct RivalComparison {
  const char* rival;           ///< completes "slower than"
  std::string Case::* nameOf;  ///< the member that tells a row from its rival
  std::vector<Rivalry> rivalries;

  std::string title() const;
  Table table() const;
  /// How many of the kernels are slower, or may be.
  Cell tally() const;
};

/// With PyTorch and with float32, as far as the run has those.
std::vector<RivalComparison> rivalComparisonsOf(const Run& run);

/// A row for each step of the sweep.
Table stepTable(const SweptTimes& sweep);
/// A row for each sweep, with the step that is closest to a cliff, or the steepest cliff.
Table steepestStepTable(std::span<const SweptTimes> sweeps);
/// A sentence for each cliff, the steepest first.
std::vector<std::string> describeCliffs(std::span<const SweptTimes> sweeps);
std::string definitionOfCliff();

}  // namespace ks
