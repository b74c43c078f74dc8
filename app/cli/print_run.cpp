#include "app/cli/print_run.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/table.h"
#include "profiling/analysis/evidence.h"
#include "profiling/model/wording.h"
#include "profiling/report/report.h"
#include "profiling/trace/nsys.h"
#include "profiling/trace/readers.h"

namespace ks::cli {
namespace {

// More are in --json and the window.
constexpr std::size_t kMaxKernels = 6;

std::vector<std::string> inputNames(const Run& run) {
  std::vector<std::string> names;
  for (const auto& input : run.header.at("inputs")) names.push_back(input.at("name"));
  return names;
}

void printModes(std::span<const Case> group) {
  Table table{{"by mode", "cold", "warm", "graph", "host", "CUPTI", "launches"}};
  const auto cell = [](const Series* series) {
    return series != nullptr ? formatTime(series->summary.median) : "-";
  };
  for (const auto& row : group) {
    if (row.warm() == nullptr) continue;
    int launches = 0;
    for (const auto& work : row.gpuWork) launches += work.launches;
    const auto cupti = row.cuptiMs();
    table.push_back({row.variant, cell(row.headline()), cell(row.warm()), cell(row.series(mode::kGraph)),
                     cell(row.series(mode::kHost)), cupti ? formatTime(*cupti) : "-",
                     cupti ? formatCount(launches) : "-"});
  }
  if (table.size() > 1) printTable(table, 2);
}

void printEvidence(const Run& run, const Case& row) {
  // All of it for the user's own kernels; for the rest, only what was asked for.
  const VariantSpec* variant = findSpec(run.specs, row.op).findVariant(row.variant);
  const bool isOwn = variant != nullptr && !variant->file.empty();
  for (const auto& line : {describeStress(row), isOwn ? summariseAudits(row) : "",
                           isOwn ? explainModes(row) : "", isOwn ? describeCost(row) : ""}) {
    if (!line.empty()) fmt::print("  {}: {}\n", row.variant, line);
  }
  if (row.replay)
    fmt::print("  {}: it fails on {}. To replay that:\n    {}\n", row.variant, row.replay->sizes,
               replayCommand(row, run.folder));
  if (!isOwn || row.isReference() || row.gpuWork.empty()) return;
  Table table{{"time", "launches", "grid", "block", "registers", "shared", "kernel"}};
  for (const auto& work : std::span(row.gpuWork).first(std::min(row.gpuWork.size(), kMaxKernels))) {
    table.push_back({formatTime(work.ms), formatCount(work.launches), formatDimensions(work.grid),
                     formatDimensions(work.block), std::to_string(work.registers),
                     formatBytes(work.sharedBytes), work.name.substr(0, 60)});
  }
  printTable(table, 4);
}

void printStages(std::span<const Case> group) {
  Argv names;
  for (const auto& row : group) {
    for (const auto& stage : row.stages) {
      if (std::ranges::count(names, stage.name) == 0) names.push_back(stage.name);
    }
  }
  Table table{{"by stage"}};
  table[0].insert(table[0].end(), names.begin(), names.end());
  for (const auto& row : group) {
    if (row.stages.empty()) continue;
    table.push_back({row.variant});
    for (const auto& name : names) {
      const auto stage = std::ranges::find(row.stages, name, &Stage::name);
      table.back().push_back(stage == row.stages.end()
                                 ? "-"
                                 : fmt::format("{} ({})", formatTime(stage->time.summary.median),
                                               describeMode(stage->time.mode)));
    }
  }
  if (!names.empty()) printTable(table, 2);
}

void printGroup(const Run& run, std::span<const Case> group) {
  const Case& first = group.front();
  fmt::print("\n{}  {}\n", first.workload.empty() ? first.op : first.workload, toString(first.params));
  Table table{{"variant", "device", "verdict", "median", "timed as", "speed-up", "metrics"}};
  for (const auto& row : group) {
    const Series* headline = row.headline();

    table.push_back({row.variant, row.device, toString(row.judgement.verdict),
                     headline != nullptr ? formatSpread(headline->summary) : "",
                     headline != nullptr ? describeMode(headline->mode) : "",
                     formatSpeedup(speedupOverReference(run.cases, row), row), formatMetrics(row)});
  }
  printTable(table, 2);
  printModes(group);
  printStages(group);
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
}

}  // namespace

void printJson(const Run& run) {
  Json cases = Json::array();
  for (const auto& row : run.cases) cases.push_back(describeCase(run, row, false));
  const bool onGpu = run.header.at("request").at("device") != "cpu";
  fmt::print("{}\n", dump({{"folder", run.folder.string()},
                           {"status", run.header.at("status")},
                           {"card", onGpu ? run.header.at("device_name") : Json()},
                           {"input", inputNames(run).front()},
                           {"inputs", run.header.at("inputs")},
                           {"machine", run.header.at("machine")},
                           {"trace", recordingOf(run).empty() ? Json() : Json(recordingOf(run).string())},
                           {"cases", cases}},
                          2));
}

void printText(const Run& run) {
  for (const auto& name : inputNames(run)) fmt::print("input   {}\n", name);
  for (const auto& input : run.header.at("inputs")) {
    for (const auto& note : input.value("port_notes", Argv())) fmt::print("        {}\n", note);
  }
  fmt::print("device  {}\n", run.header.at("device_name").get<std::string>());
  for (const auto group : groupsOf(run.cases)) printGroup(run, group);
  fmt::print("\nfolder  {}\n", run.folder.string());
  if (!recordingOf(run).empty()) fmt::print("trace   {}\n", (run.folder / kNsysReport).string());
}

}  // namespace ks::cli
