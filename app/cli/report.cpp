// `report` and `compare`.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <csignal>

#include <nlohmann/json.hpp>
#include "app/cli/commands.h"
#include "app/cli/table.h"
#include "profiling/report/save.h"
#include "profiling/report/trace_tables.h"
#include "profiling/supervisor/results.h"
#include "profiling/trace/readers.h"

namespace ks::cli {
namespace {

double thresholdIn(std::string_view text) {
  if (text.empty()) return kDefaultThreshold;
  const std::string_view number = text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0));
  double percent = -1;
  if (std::from_chars(number.begin(), number.end(), percent).ptr != number.end() || !std::isfinite(percent) ||
      percent < 0)
    throw InputError(fmt::format("--threshold is a percentage, such as 5, not '{}'", text));
  return percent / 100;
}

// A gate that has nothing to hold must not pass.
void requireComparable(const Run& before, const Run& after, const Comparison& comparison) {
  if (!after.isComplete())
    throw InputError(fmt::format("the new run {} is not complete ({}); run it again", after.folder.string(),
                                 after.warnings.empty() ? "its status is " + toString(after.manifest.status)
                                                        : after.warnings.front()));
  if (std::ranges::any_of(comparison.changes, [](const Change& change) {
        return change.after != nullptr && (change.before != nullptr || change.regressed);
      }))
    return;
  const auto lastOf = [](const Run& run) {
    if (run.cases.empty()) return std::string("no case");
    const Case& row = run.cases.back();
    return fmt::format("{} {} {}", row.workload.empty() ? row.op : row.workload, row.variant,
                       toString(row.params));
  };
  throw InputError(
      fmt::format("{} and {} have no case in common: the op, the variant and every parameter must be equal\n "
                  " old: {}\n  new: {}",
                  before.folder.string(), after.folder.string(), lastOf(before), lastOf(after)));
}

template <class... Made>
void save(const ReportOrder& order, const Made&... made) {
  std::signal(SIGXFSZ, SIG_IGN);  // so that a quota is reported as a failed write
  saveReport(order, made...);
}

int compareTwoTraces(const Arguments& arguments) {
  if (!arguments.threshold.empty())
    throw InputError(
        "--threshold goes with two runs. Two traces cannot show how much of a difference is noise, so they "
        "give "
        "no verdict; --json has the figures for a gate of your own");
  const auto steps = StepCounts::parse(arguments.steps);
  const auto totalsOf = [](const std::string& path) {
    return TraceTotals(loadTrace(path, reportSlowReading(path)));
  };
  const TraceTotals before = totalsOf(arguments.paths.at(0));
  const TraceTotals after = totalsOf(arguments.paths.at(1));
  const TraceComparison comparison = compareTraces(before, after, steps);
  if (!arguments.request.out.empty())
    save({.results = after.file, .file = arguments.request.out, .before = before.file, .steps = steps},
         comparison);
  if (arguments.json) {
    fmt::print("{}\n", dump(toJson(comparison), 2));
    return kFine;
  }
  for (const auto& [title, blocks] : sectionsOf(comparison, arguments.top.value_or(kDefaultTop))) {
    fmt::print("{}\n", title);
    printTable(std::get<Table>(blocks.front()), 2);
    fmt::print("\n");
  }
  for (const auto& warning : comparison.warnings) fmt::print("warning: {}\n", warning);
  const bool areStepsKnown = steps || (before.steps > 0 && after.steps > 0);
  fmt::print("{}\n{}{}\n", caveatOf(comparison),
             areStepsKnown ? "" : "To compare them per step, give --steps OLD,NEW.\n",
             headlineOf(comparison));
  return kFine;
}

}  // namespace

int report(const Arguments& arguments) {
  const std::string file = arguments.request.out.string();
  save({.results = arguments.paths.at(0),
        .file = file,
        .samples = arguments.samples,
        .baseline = arguments.baseline,
        .base = arguments.speedupOver});
  fmt::print("{}\n", arguments.json ? dump({{"file", file}}, 2) : file);
  return kFine;
}

int compare(const Arguments& arguments) {
  if (areTraces(arguments.paths.at(0), arguments.paths.at(1))) return compareTwoTraces(arguments);
  if (!arguments.steps.empty() || arguments.top)
    throw InputError("--steps and --top go with two traces, not with runs");
  const Run before = loadResults(arguments.paths.at(0));
  const Run after = loadResults(arguments.paths.at(1));
  const Comparison comparison = ks::compare(before, after, thresholdIn(arguments.threshold));
  requireComparable(before, after, comparison);
  if (!arguments.request.out.empty())
    save({after.folder, arguments.request.out, before.folder, comparison.threshold});
  if (arguments.json) {
    fmt::print("{}\n", dump(toJson(comparison), 2));
  } else {
    printTable(tableOf(before, after, comparison));
    for (const auto& warning : comparison.warnings) fmt::print("warning: {}\n", warning);
    fmt::print("\n{}\n", comparison.tally());
  }
  return comparison.regressed() ? kKernelFailed : kFine;
}

}  // namespace ks::cli
