#include "profiling/report/case_tables.h"

#include <algorithm>
#include <cmath>

#include "profiling/analysis/evidence.h"
#include "profiling/analysis/sweep.h"
#include "profiling/model/diagnosis_text.h"
#include "profiling/model/measurements.h"
#include "profiling/model/wording.h"
#include "profiling/trace/kernel_name.h"

namespace ks {
namespace {

Cell verdictCell(const Case& row) {
  const Verdict verdict = row.judgement.verdict;
  return {describeVerdict(row),
          isFailure(verdict) ? Tone::Bad : (isRight(verdict) ? Tone::Good : Tone::Muted)};
}

Cell changeCell(const Change* change) {
  if (change == nullptr) return {};
  if (change->outcome == Change::Outcome::NotRun && (change->advice.empty() || change->row().isProvisional))
    return {};
  return {describe(change->outcome) + (change->ratio ? ": " + formatChange(*change) : "") +
              (change->warnings.empty() ? "" : " ⚠"),
          change->regressed ? Tone::Bad : Tone::Plain,
          change->ratio ? std::optional(change->ratio->value) : std::nullopt};
}

Cell bandwidthCell(const Case& row) {
  const auto found = row.metrics.find(metric::kEffectiveBandwidth);
  if (found == row.metrics.end() || !std::isnormal(found->second)) return {};
  const double rate = found->second / 1e9;
  const std::string small = rate < 0.001 ? "< 0.001" : fmt::format("{:.{}g}", rate, rate < 1 ? 2 : 3);
  return {rate < 99.5 ? small : formatCount(std::llround(rate)), Tone::Plain, rate};
}

Cell errorCell(const Case& row, double MaxErrors::* kind) {
  if (!row.maxErrors) return {};
  const double error = (*row.maxErrors).*kind;
  return {formatError(error), Tone::Plain, std::isfinite(error) ? error : HUGE_VAL};
}

Cell problemCell(const Run& run, const Case& row) {
  const bool hasOwnParams = row.workload.empty() && !row.isImported();
  return {hasOwnParams ? toString(givenIn(run, row)) : describeProblem(row, run.specOf(row)), Tone::Plain,
          row.group};
}

}  // namespace

ColumnHeading headingOf(case_column::Id column, std::string_view base) {
  const std::array<ColumnHeading, case_column::kColumns> headings{
      {{phrase("Op")},
       {phrase("Variant")},
       {phrase("Device")},
       {phrase("Verdict"),
        phrase("Identical means the reference's bits. Equivalent means within the tolerance.")},
       {phrase("Median"), phrase("The median time, ± half the interquartile range.")},
       {phrase("Timed as")},
       {phrase("Warm"), phrase("The median time by CUDA events, with L2 as the previous call left it.")},
       {base == kReference ? phrase("Speed-up") : phrase("Speed-up over {}", base),
        phrase("The median time of {}, divided by this variant's.", base)},
       {phrase("Time against baseline")},
       {"GB/s", phrase("The op's minimum traffic, divided by the measured time.")},
       {phrase("Max abs err"),
        phrase("The maximum absolute error of the floating-point outputs: against float64 where the op has "
               "that result, and otherwise against the reference.")},
       {phrase("Max rel err"), phrase("The maximum relative error, over the elements that are further from "
                                      "zero than their tolerance.")},
       {phrase("Metrics")},
       {phrase("Problem")},
       {phrase("Note")}}};
  return headings.at(column);
}

Cell cellOf(const Run& run, const Case& row, case_column::Id column, const Change* change,
            std::string_view base) {
  using enum case_column::Id;
  const Series* time = row.headline();
  const std::string& reason = row.judgement.reason;
  switch (column) {
    case kOp:
      return {row.op};
    case kVariant:
      return {row.variant};
    case kDevice:
      return {toString(row.device)};
    case kVerdict:
      return verdictCell(row);
    case kMedian:
      if (row.isProvisional && time != nullptr)
        return {"≈ " + formatTime(time->summary.median), Tone::Plain, medianOf(time)};
      return {time != nullptr ? formatSpread(time->summary) : "", Tone::Plain, medianOf(time)};
    case kMode:
      if (row.isProvisional) return {phrase("provisional")};
      return {time != nullptr ? describeMode(time->mode) : ""};
    case kWarm:
      return {row.warm() != nullptr ? formatTime(row.warm()->summary.median) : "", Tone::Plain,
              medianOf(row.warm())};
    case kSpeedup: {
      const auto gain = speedupOver(run.cases, row, base);
      return {formatSpeedup(gain, row), Tone::Plain, gain ? std::optional(gain->factor.value) : std::nullopt};
    }
    case kBaseline:
      return changeCell(change);
    case kBandwidth:
      return bandwidthCell(row);
    case kAbsoluteError:
      return errorCell(row, &MaxErrors::absolute);
    case kRelativeError:
      return errorCell(row, &MaxErrors::relative);
    case kMetrics:
      return {formatMetrics(row)};
    case kProblem:
      return problemCell(run, row);
    default:
      if (!row.diagnosis.empty()) return {describe(row.diagnosis.front()).headline};
      return {reason.empty() ? row.timingNote : reason.substr(0, reason.find('\n'))};
  }
}

Table caseTable(const Run& run, const std::vector<const Case*>& cases,
                const std::vector<case_column::Id>& columns, std::span<const Change> changes,
                std::string_view base) {
  Table table;
  for (const auto column : columns) table.columns.push_back(headingOf(column, base));
  for (const Case* row : cases) {
    const Change* change = changes.empty() ? nullptr : &changes[row - run.cases.data()];
    auto& cells = table.rows.emplace_back();
    for (const auto column : columns) cells.push_back(cellOf(run, *row, column, change, base));
  }
  return table.withoutBlankColumns();
}

Table caseTable(const Run& run, std::span<const Case> cases, const std::vector<case_column::Id>& columns) {
  std::vector<const Case*> rows;
  for (const Case& row : cases) rows.push_back(&row);
  return caseTable(run, rows, columns);
}

Table tensorTable(std::span<const TensorInfo> tensors) {
  Table table = Table::withLabels({"Tensor", "Role", "Shape", "Dtype"});
  for (const auto& [name, shape, dtype, isOutput] : tensors)
    table.addRow({name, isOutput ? "output" : "input", toString(shape), dtype});
  return table;
}

Table measurementTable(std::span<const Case> group) {
  const auto all = measurements();
  Table table{{headingOf(case_column::kVariant)}};
  for (const Measurement& measurement : all)
    table.columns.push_back({measurement.label, measurement.description});
  for (const Case& row : group) {
    if (std::ranges::none_of(all, [&](const Measurement& each) { return each.valueIn(row).has_value(); }))
      continue;
    auto& cells = table.addRow({row.variant});
    for (const Measurement& measurement : all)
      cells.push_back({formatMeasurement(measurement, row), Tone::Plain, measurement.valueIn(row)});
  }
  return table.withoutBlankColumns();
}

Table stageTable(std::span<const Case> group) {
  Table table{{{phrase("By stage")}}};
  for (const Case& row : group) {
    for (const Stage& stage : row.stages) {
      if (std::ranges::count(table.columns, stage.name, &ColumnHeading::label) == 0)
        table.columns.push_back({stage.name});
    }
  }
  for (const Case& row : group) {
    if (row.stages.empty()) continue;
    auto& cells = table.addRow({row.variant});
    for (const ColumnHeading& column : std::span(table.columns).subspan(1)) {
      const auto stage = std::ranges::find(row.stages, column.label, &Stage::name);
      cells.push_back({stage == row.stages.end()
                           ? ""
                           : fmt::format("{} ({})", formatTime(stage->time.summary.median),
                                         describeMode(stage->time.mode))});
    }
  }
  return table;
}

Table gpuWorkTable(const Case& row) {
  Table table{
      {{phrase("GPU time"), phrase("The median over some cold calls, for all of these launches together.")},
       {phrase("Launches")},
       {phrase("Grid")},
       {phrase("Block")},
       {phrase("Registers"), phrase("The registers of each thread.")},
       {phrase("Shared memory"), phrase("The static and dynamic shared memory of each block.")},
       {phrase("Occupancy"), phrase("The theoretical occupancy, and what limits it.")},
       {phrase("Waves"), phrase("The grid's blocks, divided by those that fit on the GPU at once.")},
       {phrase("Kernel or copy in one call, by CUPTI")}}};
  std::vector<std::string> names;
  std::ranges::transform(row.gpuWork, std::back_inserter(names), &GpuWork::name);
  const auto shortNames = distinctShortNames(names);
  for (const GpuWork& work : row.gpuWork) {
    const bool isKernel = work.isKernel();
    const auto& occupancy = work.occupancy;
    table.addRow({formatTime(work.ms), formatCount(work.launches), formatDimensions(work.grid),
                  formatDimensions(work.block), isKernel ? std::to_string(work.registers) : "",
                  isKernel ? formatBytes(work.sharedBytes) : "",
                  occupancy ? fmt::format("{:.0f}%", occupancy->percent) +
                                  (occupancy->percent < 100 ? " (" + describe(occupancy->limiter) + ")" : "")
                            : "",
                  occupancy ? fmt::format("{:.2f}", occupancy->waves) : ""});
    table.rows.back().push_back(Cell::shortened(shortNames[table.rows.size() - 1], work.name));
  }
  return table.withoutBlankColumns();
}

Table auditTable(const Case& row) {
  const std::array<Cell, 3> outcomes{
      {{phrase("passed"), Tone::Good}, {phrase("failed"), Tone::Bad}, {phrase("not run"), Tone::Muted}}};
  Table table = Table::withLabels({phrase("Fault looked for"), phrase("Audit"), phrase("Detail")});
  for (const auto& [fault, outcome, detail] : row.audits)
    table.rows.push_back({{fault}, outcomes.at(static_cast<std::size_t>(outcome)), {detail}});
  return table;
}

}  // namespace ks
