#include "app/cli/print_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/cli/print_cliffs.h"
#include "app/cli/print_diagnosis.h"
#include "app/cli/print_shortfalls.h"
#include "app/cli/table.h"
#include "profiling/analysis/answer.h"
#include "profiling/analysis/evidence.h"
#include "profiling/base/json_fields.h"
#include "profiling/model/wording.h"
#include "profiling/report/case_tables.h"
#include "profiling/report/report.h"
#include "profiling/trace/nsys.h"
#include "profiling/trace/readers.h"

namespace ks::cli {
namespace {

// More are in --json and the window.
constexpr std::size_t kMaxKernels = 6;
constexpr std::size_t kLongestKernelName = 60;

// All of it for the user's kernels; for the rest, only what was asked for.
void printEvidence(const Run& run, const Case& row) {
  for (const auto& line :
       {describeEdgeCases(row), row.build ? summariseAudits(row) : "", row.build ? explainModes(row) : ""}) {
    if (!line.empty()) fmt::print("  {}: {}\n", row.variant, line);
  }
  if (row.replay)
    fmt::print("  {}: it fails on {}. To replay that:\n    {}\n", row.variant, row.replay->sizes,
               replayCommand(row, run.folder));
  if (!row.build) return;
  Table table = gpuWorkTable(row);
  table.rows.resize(std::min(table.rows.size(), kMaxKernels));
  for (auto& cells : table.rows) cells.back().text = cells.back().text.substr(0, kLongestKernelName);
  printTable(table, 4);
}

void printGroup(const Run& run, std::span<const Case> group) {
  using enum case_column::Id;
  const Case& first = group.front();
  fmt::print("\n{}  {}\n", first.workload.empty() ? first.op : first.workload, toString(first.params));
  if (!first.tensors.empty()) fmt::print("  {}\n\n", formatTensors(first.tensors));
  printTable(caseTable(run, group,
                       {kVariant, kDevice, kVerdict, kMedian, kMode, kSpeedup, kAbsoluteError, kRelativeError,
                        kMetrics}),
             2);
  for (const Table& table : {measurementTable(group), stageTable(group)}) {
    if (!table.rows.empty()) fmt::print("\n");
    printTable(table, 2);
  }
  fmt::print("\n");
  for (const auto& row : group) {
    if (!row.judgement.reason.empty()) fmt::print("  {}: {}\n", row.variant, row.judgement.reason);
    if (row.isReference() && !row.timingNote.empty()) fmt::print("  {}: {}\n", row.variant, row.timingNote);
    if (isFailure(row.judgement.verdict) && !row.log.empty())
      fmt::print("  {} printed:\n{}\n", row.variant, row.log);
    printEvidence(run, row);
  }
  if (!first.degenerate.empty()) fmt::print("  {}\n", describeDegenerate(first));
  for (const auto& sentence : describeBestBuilds(group, first.group)) fmt::print("  {}\n", sentence);
  if (const std::string state = describeGpuState(first); !state.empty()) fmt::print("  {}\n", state);
  // One table of counters serves the problem, since it has a column for the fastest other variant.
  const Case& telling = mostTellingOf(group);
  for (const Case& row : group)
    printDiagnosis(run, row, &row == &telling || (!telling.counters && row.build));
}

}  // namespace

void printJson(const Run& run) {
  Json cases = Json::array();
  for (const auto& row : run.cases) cases.push_back(describeCase(run, row, false));
  const RunManifest& manifest = run.manifest;
  fmt::print(
      "{}\n",
      dump({{"folder", run.folder.string()},
            {"status", toString(manifest.status)},
            {"card", manifest.device.isGpu() ? Json(manifest.nameOf(manifest.device)) : Json()},
            {"input", manifest.inputs.at(0).name},
            {"inputs", encodeJson(manifest.inputs)},
            {"machine", toJson(manifest.machine)},
            {"trace", recordingOf(run).empty() ? Json() : Json(recordingOf(run).string())},
            {"counters_problem", manifest.countersProblem.empty() ? Json() : Json(manifest.countersProblem)},
            {"cliffs", cliffsAsJson(sweptTimesOf(run))},
            {"slower_than_pytorch", shortfallsAsJson(againstPyTorch(run))},
            {"slower_than_float32", shortfallsAsJson(againstFloat32(run))},
            {"cases", cases}},
           2));
}

void printText(const Run& run) {
  for (const InputFacts& input : run.manifest.inputs) {
    fmt::print("input   {}\n", input.name);
    for (const auto& note : input.portNotes) fmt::print("        {}\n", note);
  }
  fmt::print("device  {}\n", run.manifest.nameOf(run.manifest.device));
  const std::vector<SweptTimes> sweeps = sweptTimesOf(run);
  std::set<int> swept;
  for (const SweptTimes& times : sweeps) {
    for (const SweptTimes::Step& step : times.steps) swept.insert(step.row->group);
  }
  for (const auto group : groupsOf(run.cases)) {
    const auto failed = [](const Case& row) { return isFailure(row.judgement.verdict); };
    if (!swept.contains(group.front().group) || std::ranges::any_of(group, failed)) printGroup(run, group);
  }
  printCliffs(sweeps);
  printShortfalls(run);
  fmt::print("\nfolder  {}\n", run.folder.string());
  if (!recordingOf(run).empty()) fmt::print("trace   {}\n", (run.folder / kNsysReport).string());
}

}  // namespace ks::cli
