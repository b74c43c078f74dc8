// The sections of the report on a run, and the choice of what they show.
#pragma once

#include "profiling/report/bench_tables.h"
#include "profiling/report/case_in_run.h"
#include "profiling/report/report.h"

namespace ks {

/// A run as its report sees it.
struct ReportedRun {
  using Group = std::span<const Case>;
  /// The problems of one op.
  struct OpProblems {
    std::vector<Group> all;
    Group largest;
  };

  ReportedRun(const Run& run, const ReportOptions& options);

  CaseInRun subject(const Case& row) const { return {run, row, comparison.changes, options.base}; }
  /// Null without a baseline.
  const Change* changeOf(const Case& row) const;
  /// The problems that get charts and tables of their own: all of a few, and otherwise each op's largest. An
  /// op's largest comes first.
  std::vector<Group> detailed() const;
  /// The variants of a problem that get a diagnosis and a launch table: the user's fastest builds, and the
  /// fastest of all.
  static std::vector<const Case*> featuredIn(Group group);

  const Run& run;
  const ReportOptions& options;
  Comparison comparison;
  std::vector<RivalComparison> rivalComparisons;
  std::vector<SweptTimes> sweeps;
  std::vector<OpProblems> ops;
};

/// What is wrong, and which kernel is fastest by how much.
Report::Text headlineOf(const ReportedRun& reported);
Report::Section conclusionOf(const ReportedRun& reported);
/// A row for each case; or of a long sweep, for each variant.
Report::Section verdictsOf(const ReportedRun& reported);
/// How many kernels of a `bench` run are slower than PyTorch or than in float32, and its steepest cliff.
void addBenchFindings(Report::Section& conclusion, const ReportedRun& reported);
/// The tables behind those findings.
Report::Section benchSweepsOf(const ReportedRun& reported);

}  // namespace ks
