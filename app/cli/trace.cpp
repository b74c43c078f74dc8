#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>
#include "app/cli/commands.h"
#include "app/cli/table.h"
#include "profiling/base/files.h"
#include "profiling/base/text.h"
#include "profiling/model/wording.h"
#include "profiling/report/destination.h"
#include "profiling/report/report_parts.h"
#include "profiling/report/trace_tables.h"
#include "profiling/report/writers.h"
#include "profiling/trace/chrome_export.h"
#include "profiling/trace/kernel_name.h"
#include "profiling/trace/readers.h"
#include "profiling/trace/summary.h"

namespace ks::cli {
namespace {

using Kind = Event::Kind;

constexpr std::size_t kLongestName = 90;

TimeSpan spanOf(const Trace& trace, const Arguments& arguments) {
  const auto at = [&](std::optional<double> milliseconds, std::int64_t otherwise) -> std::int64_t {
    if (!milliseconds) return otherwise;
    if (!(std::abs(*milliseconds) < 1e12))
      throw InputError("--from and --to are milliseconds on the trace's clock");
    return std::clamp<std::int64_t>(std::llround(*milliseconds * 1e6), trace.extent.start, trace.extent.end);
  };
  const TimeSpan span{at(arguments.fromMs, trace.extent.start), at(arguments.toMs, trace.extent.end)};
  if (span.length() <= 0 && (arguments.fromMs || arguments.toMs))
    throw InputError(fmt::format(
        "--from and --to leave nothing of the trace, which runs from {:.3f} to {:.3f} ms",
        static_cast<double>(trace.extent.start) / 1e6, static_cast<double>(trace.extent.end) / 1e6));
  return span;
}

// In the order of their start on the GPU.
Json projectionsOf(const Trace& trace, TimeSpan span) {
  std::vector<const Event*> found;
  for (const Event& event : trace.events) {
    if (event.kind == Kind::Projection && event.end >= span.start && event.start <= span.end)
      found.push_back(&event);
  }
  std::ranges::stable_sort(found, {},
                           [](const Event* event) { return std::pair(event->start, -event->end); });
  Json all = Json::array();
  for (const Event* event : found) {
    const Event& range = trace.events[event->link];
    const Lane& lane = trace.lanes[range.lane];
    all.push_back({{"name", trace.texts[range.name]},
                   {"gpu_start_ns", event->start},
                   {"gpu_ns", event->end - event->start},
                   {"start_ns", range.start},
                   {"ns", range.end - range.start},
                   {"pid", lane.process},
                   {"tid", lane.thread},
                   {"launches", event->detail}});
  }
  return all;
}

std::string functionOf(const Trace& trace, std::uint32_t kernel) {
  const auto given = trace.functionNames.find(kernel);
  return given != trace.functionNames.end() ? trace.texts[given->second]
                                            : kernelFunctionName(trace.texts[kernel]);
}

void addTopKernels(const Trace& trace, const TraceSummary& summary, Json& json) {
  for (const std::string key : {"top_kernel", "top_kernel_short_name"}) {
    std::map<std::string, std::int64_t> totals;
    for (const Tally& tally : summary.tallies) {
      if (tally.kind == Kind::Kernel)
        addTime(totals[key == "top_kernel" ? trace.texts[tally.name] : functionOf(trace, tally.name)],
                tally.total);
    }
    const auto top = std::ranges::max_element(totals, {}, [](const auto& entry) { return entry.second; });
    json[key] = totals.empty() ? Json() : Json(top->first);
    json[key + "_total_ns"] = totals.empty() ? Json() : Json(top->second);
  }
}

Json toJson(const Trace& trace, const TraceSummary& summary) {
  const auto orNull = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json json{{"format", trace.format},
            {"nsys_version", orNull(trace.nsysVersion)},
            {"export_schema_version", orNull(trace.schemaVersion)},
            {"nvtx_ranges", summary.span == trace.extent ? trace.closedRanges : summary.countOf(Kind::Range)},
            {"kernels", summary.countOf(Kind::Kernel)},
            {"memcpys", summary.countOf(Kind::Copy)},
            {"memsets", summary.countOf(Kind::Fill)},
            {"graphs", summary.countOf(Kind::Graph)},
            {"api_calls", summary.countOf(Kind::Call)},
            {"total_kernel_ns", summary.totalOf(Kind::Kernel)},
            {"start_ns", summary.span.start},
            {"end_ns", summary.span.end},
            {"steps", trace.steps > 0 ? Json(trace.steps) : Json()},
            {"notes", trace.notes},
            {"gpus", Json::array()}};
  for (const auto& [id, idle] : summary.idleByGpu)
    json["gpus"].push_back({{"id", id}, {"name", orNull(trace.gpus.at(id).title)}, {"idle_ns", idle}});
  addTopKernels(trace, summary, json);
  Json& table = json["table"] = Json::array();
  for (const Tally& tally : summary.tallies) {
    table.push_back({{"kind", toString(tally.kind)},
                     {"name", trace.texts[tally.name]},
                     {"short_name", trace.labelOf(tally.kind, tally.name)},
                     {"count", tally.count},
                     {"total_ns", tally.total},
                     {"median_ns", tally.median},
                     {"share", tally.share},
                     {"gpu_idle_ns", tally.gpuIdle ? Json(*tally.gpuIdle) : Json()},
                     {"on_gpu_ns", tally.onGpu ? Json(*tally.onGpu) : Json()}});
  }
  Json& operators = json["operators"] = Json::array();
  for (const OperatorTime& time : summary.operators) {
    operators.push_back({{"kind", toString(time.kind)},
                         {"name", trace.texts[time.name]},
                         {"calls", time.calls},
                         {"launches", time.launches},
                         {"self_gpu_ns", time.self},
                         {"self_gpu_share", time.selfShare},
                         {"total_gpu_ns", time.total},
                         {"total_gpu_share", time.totalShare}});
  }
  return json;
}

std::string csvOf(const Json& json) {
  Json rows = Json::array();
  for (const auto& [key, title] : {std::pair("table", "events"), {"operators", "operators"}}) {
    for (const Json& row : json.at(key)) {
      rows.push_back(row);
      rows.back()["table"] = title;
    }
  }
  return toCsv(flattened(rows, {"table", "kind", "name", "short_name", "count", "total_ns", "median_ns",
                                "share", "gpu_idle_ns", "on_gpu_ns", "calls", "launches", "self_gpu_ns",
                                "self_gpu_share", "total_gpu_ns", "total_gpu_share"}));
}

// `table` has the first of `all` rows.
void printLongest(const char* title, const Table& table, std::size_t all) {
  if (all == 0) return;
  fmt::print("\n{}{}\n", title,
             all > table.rows.size() ? fmt::format(": the longest {} of {}", table.rows.size(),
                                                   formatCount(static_cast<std::int64_t>(all)))
                                     : "");
  printTable(table, 2);
}

void printTallies(const Trace& trace, const TraceSummary& summary, std::size_t top) {
  const auto print = [&](const char* title, Kind kind) {
    Table table =
        Table::withLabels({"kind", "count", "total", "median", "share", "GPU idle", "on the GPU", "name"});
    std::size_t all = 0;
    for (const Tally& tally : summary.tallies) {
      if ((tally.isGpuWork() ? Kind::Kernel : tally.kind) != kind || all++ >= top) continue;
      std::string& name = table.addRow(cellsOf(trace, tally)).back().text;
      if (tally.kind != Kind::Kernel) name = cutName(name, kLongestName);
    }
    printLongest(title, table, all);
  };
  print("GPU work", Kind::Kernel);
  const std::span operators(summary.operators);
  printLongest("GPU time by operator", operatorTable(trace, operators.first(std::min(top, operators.size()))),
               operators.size());
  print("Ranges", Kind::Range);
  print("CPU time by operator", Kind::Operator);
  print("API calls", Kind::Call);
}

void printProjections(const Json& projections) {
  Table table = Table::withLabels(
      {"GPU start (ns)", "on the GPU (ns)", "start (ns)", "length (ns)", "thread", "launches", "range"});
  for (const auto& each : projections) {
    auto& row = table.rows.emplace_back();
    for (const char* key : {"gpu_start_ns", "gpu_ns", "start_ns", "ns", "tid", "launches"})
      row.push_back({dump(each.at(key))});
    row.push_back({each.at("name").get<std::string>()});
  }
  fmt::print("\n{}\n", projections.empty() ? "No range launched GPU work." : "Ranges, projected on the GPU");
  printTable(table, 2);
}

}  // namespace

int trace(const Arguments& arguments) {
  const std::filesystem::path path = arguments.paths.at(0);
  const std::filesystem::path& out = arguments.request.out;
  const std::string ending = lowerCase(out.extension().string());
  if (!out.empty() && ending != ".json" && ending != ".csv")
    throw InputError(
        "--out must name a .json file, for Chrome's trace format, or a .csv file, for the tables");
  if (!out.empty()) requireExportable(out, path);
  const Trace trace = loadTrace(path, reportSlowReading(path));
  const TraceSummary summary = summarise(trace, spanOf(trace, arguments));
  if (ending == ".json") exportChromeJson(trace, out);
  if (ending == ".csv") writeAtomically(out, csvOf(toJson(trace, summary)));
  if (arguments.json) {
    Json json = toJson(trace, summary);
    if (arguments.projection) json["projection"] = projectionsOf(trace, summary.span);
    fmt::print("{}\n", dump(json, 2));
    return kFine;
  }
  fmt::print("{}: {}{}\n", path.string(), trace.format,
             trace.nsysVersion.empty() ? "" : " " + trace.nsysVersion);
  fmt::print("From {:.3f} ms on, {}\n", static_cast<double>(summary.span.start) / 1e6, describe(summary));
  for (const auto& note : trace.notes) fmt::print("{}\n", note);
  if (arguments.projection) {
    printProjections(projectionsOf(trace, summary.span));
  } else {
    printTallies(trace, summary, arguments.top == 0U ? SIZE_MAX : arguments.top.value_or(kDefaultTop));
  }
  if (!out.empty()) fmt::print("\nwritten  {}\n", out.string());
  return kFine;
}

}  // namespace ks::cli
