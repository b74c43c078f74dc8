#include "profiling/report/trace_tables.h"

#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "profiling/base/language.h"
#include "profiling/model/wording.h"
#include "profiling/report/report_parts.h"
#include "profiling/trace/kernel_name.h"
#include "profiling/trace/summary.h"

namespace ks {
namespace {

constexpr std::size_t kMostChangesInReport = 100;
constexpr std::size_t kLongestOperatorName = 90;

Cell nanosecondsCell(double nanoseconds) {
  return {formatNanoseconds(nanoseconds), Tone::Plain, nanoseconds};
}

Cell shareCell(double share) { return {fmt::format("{:.1f}%", 100 * share), Tone::Plain, share}; }

Cell countCell(std::int64_t count) { return {formatCount(count), Tone::Plain, static_cast<double>(count)}; }

Cell operatorNameCell(const std::string& name) {
  return Cell::shortened(cutName(name, kLongestOperatorName), name);
}

// It has no tone, since a difference is no verdict.
Cell differenceCell(double nanoseconds) {
  const char* sign = nanoseconds < 0 ? "-" : "+";
  const double size = std::abs(nanoseconds);
  return {(size < 0.5 ? "" : sign) + formatNanoseconds(size), Tone::Plain, nanoseconds};
}

std::string percentOf(double ratio) { return fmt::format("{:+.1f}%", 100 * (ratio - 1)); }

Cell ratioCell(const UsageChange& change) {
  if (!change.before) return {phrase("added"), Tone::Plain, HUGE_VAL};
  if (!change.after) return {phrase("removed"), Tone::Plain, -1};
  const auto ratio = change.ratio();
  return {ratio ? percentOf(*ratio) : "", Tone::Plain, ratio.value_or(1)};
}

// A mean over steps need not be whole.
std::string formatCalls(double calls) {
  if (calls == std::round(calls) || calls >= 100) return formatCount(std::llround(calls));
  return fmt::format("{:.3g}", calls);
}

Table changeTable(const std::vector<UsageChange>& changes, bool areOperators) {
  Table table{{{areOperators ? phrase("Self difference") : phrase("Difference"),
                phrase("The new GPU time minus the old.")},
               {phrase("Change")},
               {phrase("Old")},
               {phrase("New")},
               {phrase("Calls")},
               {phrase("Mean"), phrase("The GPU time, divided by the calls.")}}};
  if (areOperators)
    table.columns.push_back(
        {phrase("Total difference"), phrase("This includes the operators that it called.")});
  table.columns.push_back({phrase("Name")});
  for (const UsageChange& change : changes) {
    if (change.isUnchanged()) continue;
    const GpuUsage before = change.before.value_or(GpuUsage());
    const GpuUsage after = change.after.value_or(GpuUsage());
    const auto both = [](const std::string& old, const std::string& now) {
      return old == now ? now : fmt::format("{} → {}", old, now);
    };
    const std::string oldMean = formatNanoseconds((change.before ? before : after).mean());
    const std::string newMean = formatNanoseconds((change.after ? after : before).mean());
    auto& row = table.rows.emplace_back(std::vector<Cell>{
        differenceCell(change.difference()),
        ratioCell(change),
        change.before ? nanosecondsCell(before.self) : Cell(),
        change.after ? nanosecondsCell(after.self) : Cell(),
        {both(formatCalls(before.calls), formatCalls(after.calls)), Tone::Plain, after.calls - before.calls},
        {both(oldMean, newMean), Tone::Plain, after.mean() - before.mean()}});
    // An operator that only calls others has nothing but its calls and its total.
    if (areOperators && before.self == 0 && after.self == 0) {
      for (const int column : {0, 2, 3, 5}) row[column].text.clear();
    }
    if (areOperators) row.push_back(differenceCell(change.totalDifference()));
    row.push_back(areOperators ? operatorNameCell(change.name())
                               : Cell::shortened(change.shortName, change.name()));
  }
  return table;
}

Table factsOfTraces(const TraceComparison& comparison) {
  Table table = Table::withLabels({"Trace", "File", "Format", "GPU", "Marked steps", "All GPU time"});
  for (const TraceTotals* totals : {&comparison.before, &comparison.after}) {
    table.addRow({totals == &comparison.before ? "Old" : "New", totals->file.string(), totals->format,
                  totals->gpus.front().empty() ? "" : fmt::format("{}", fmt::join(totals->gpus, ", ")),
                  totals->steps > 0 ? formatCount(totals->steps) : "", formatNanoseconds(totals->gpuTime)});
  }
  return table.withoutBlankColumns();
}

Table flatChanges(const Json& data) {
  Json rows = Json::array();
  for (const char* list : {"kernels", "operators"}) {
    for (Json row : data.at(list)) {
      row["table"] = list;
      for (const std::string side : {"old", "new"}) {
        const Json usage = row.at(side);
        for (const auto& [key, value] : usage.items()) row[fmt::format("{}_{}", side, key)] = value;
        row[side + "_steps"] = data.at(side).at("steps");
      }
      rows.push_back(std::move(row));
    }
  }
  return flattened(
      rows, {"table", "kind", "name", "short_name", "presence", "difference_ns", "total_difference_ns",
             "ratio", "old_calls", "new_calls", "old_self_ns", "new_self_ns", "old_total_ns", "new_total_ns",
             "old_mean_ns", "new_mean_ns", "old_steps", "new_steps"});
}

}  // namespace

Table operatorTable(const Trace& trace, std::span<const OperatorTime> operators) {
  Table table{
      {{phrase("Kind")},
       {phrase("Self"), phrase("The GPU time of the kernels, copies and fills that it launched itself.")},
       {phrase("Self share"), phrase("The self time as a share of all GPU work in the span.")},
       {phrase("Total"), phrase("This includes the operators that it called.")},
       {phrase("Total share"), phrase("The total as a share of all GPU work in the span.")},
       {phrase("Calls"), phrase("The calls that launched GPU work.")},
       {phrase("Launches"), phrase("The kernels, copies and fills in the total.")},
       {phrase("Name")}}};
  for (const OperatorTime& time : operators) {
    table.rows.push_back({{toString(time.kind)},
                          nanosecondsCell(static_cast<double>(time.self)),
                          shareCell(time.selfShare),
                          nanosecondsCell(static_cast<double>(time.total)),
                          shareCell(time.totalShare),
                          countCell(time.calls),
                          countCell(time.launches),
                          operatorNameCell(trace.texts[time.name])});
  }
  return table;
}

Table workChangeTable(const TraceComparison& comparison) { return changeTable(comparison.work, false); }

Table operatorChangeTable(const TraceComparison& comparison) {
  return changeTable(comparison.operators, true);
}

std::string headlineOf(const TraceComparison& comparison) {
  const std::string before = formatNanoseconds(comparison.oldTime());
  const std::string after = formatNanoseconds(comparison.newTime());
  std::string change = differenceCell(comparison.newTime() - comparison.oldTime()).text;
  if (comparison.oldTime() > 0) change += " (" + percentOf(comparison.newTime() / comparison.oldTime()) + ")";
  return comparison.isPerStep() ? phrase("GPU time per step went from {} to {}: {}.", before, after, change)
                                : phrase("GPU time went from {} to {}: {}.", before, after, change);
}

std::string caveatOf(const TraceComparison& comparison) {
  const std::string scope =
      comparison.isPerStep()
          ? phrase("Calls and times are per step; the old trace has {}, and the new one {}.",
                   comparison.steps.before, comparison.steps.after)
          : phrase("Calls and times are for each whole trace.");
  return scope + " " + phrase("Two traces cannot show how much of a difference is noise.");
}

std::vector<Report::Section> sectionsOf(const TraceComparison& comparison, std::size_t top) {
  std::vector<Report::Section> sections;
  const auto add = [&](std::string title, Table table) {
    if (top > 0 && table.rows.size() > top) {
      title += fmt::format(": the largest {} of {} differences", top, formatCount(std::ssize(table.rows)));
      table.rows.resize(top);
    }
    if (!table.rows.empty()) sections.push_back({std::move(title), {std::move(table)}});
  };
  add("By kernel", workChangeTable(comparison));
  add("By operator", operatorChangeTable(comparison));
  return sections;
}

Report reportOn(const TraceComparison& comparison) {
  Report report;
  const auto& before = comparison.before.file;
  const auto& after = comparison.after.file;
  report.title = before.filename() == after.filename()
                     ? after.string() + " against " + before.string()
                     : after.filename().string() + " against " + before.filename().string();
  report.subtitle = caveatOf(comparison);
  report.verdict = {headlineOf(comparison)};
  report.sections = sectionsOf(comparison, kMostChangesInReport);
  Report::Section traces{"Traces", {factsOfTraces(comparison)}};
  for (const auto& warning : comparison.warnings)
    traces.blocks.emplace_back(Report::Text{warning, Tone::Bad});
  report.sections.insert(report.sections.begin(), std::move(traces));
  report.sections.push_back(
      {"Method",
       {Report::Text{
           "GPU time is the summed duration of kernels, copies and fills, so work that overlaps counts "
           "in full, and idle time does not count. An operator's self time is that of the work that "
           "it launched itself, and its total includes the operators that it called. Its old, new "
           "and mean times here are self times."}}});
  const Json data = toJson(comparison);
  report.json = dump(data, 2);
  report.summary = flatChanges(data);
  return report;
}

}  // namespace ks
