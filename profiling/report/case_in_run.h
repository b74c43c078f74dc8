#pragma once

#include "profiling/analysis/compare.h"

namespace ks {

/// A case, with its run and that run's comparison with any baseline.
struct CaseInRun {
  const Run& run;
  const Case& row;
  std::span<const Change> changes{};   ///< by case; empty without a baseline
  std::string_view base = kReference;  ///< the variant that speed-ups are taken over

  /// The baseline's case that one of the run's is compared with, or null.
  const Case* before(const Case& other) const {
    return changes.empty() ? nullptr : changes[indexOf(other)].before;
  }
  /// That case's times in the same mode, or null.
  const Series* before(const Case& other, const Series& series) const {
    return before(other) != nullptr ? before(other)->series(series.mode) : nullptr;
  }
  int indexOf(const Case& other) const { return static_cast<int>(&other - run.cases.data()); }
};

}  // namespace ks
