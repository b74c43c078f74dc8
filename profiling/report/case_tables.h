// The tables about a run's cases, for the terminal, the window and the reports alike. A table with nothing to
// show has no rows.
#pragma once

#include "profiling/analysis/compare.h"
#include "profiling/report/table.h"

namespace ks {

/// The columns of the table that has a row for each case.
namespace case_column {
enum Id : std::uint8_t {
  kOp,
  kVariant,
  kDevice,
  kVerdict,
  kMedian,
  kMode,
  kWarm,
  kSpeedup,
  kBaseline,
  kBandwidth,
  kAbsoluteError,
  kRelativeError,
  kMetrics,
  kProblem,
  kNote,
  kColumns
};
}  // namespace case_column

/// `base` is the variant that speed-ups are taken over.
ColumnHeading headingOf(case_column::Id column, std::string_view base = kReference);
/// `change` is the case's comparison with a baseline, if there is one.
Cell cellOf(const Run& run, const Case& row, case_column::Id column, const Change* change = nullptr,
            std::string_view base = kReference);
/// The cases are the run's own. `changes` has one for each of the run's, or none without a baseline.
Table caseTable(const Run& run, const std::vector<const Case*>& cases,
                const std::vector<case_column::Id>& columns, std::span<const Change> changes = {},
                std::string_view base = kReference);
Table caseTable(const Run& run, std::span<const Case> cases, const std::vector<case_column::Id>& columns);
/// A row for each of a call's inputs and outputs.
Table tensorTable(std::span<const TensorInfo> tensors);

/// A row for each variant of a problem, and a column for each measurement that one of them has.
Table measurementTable(std::span<const Case> group);
/// A row for each variant of a problem, and a column for each stage that was timed alone.
Table stageTable(std::span<const Case> group);
/// What CUPTI saw in one call: a row for each kernel, copy or fill, the longest first.
Table gpuWorkTable(const Case& row);
Table auditTable(const Case& row);

}  // namespace ks
