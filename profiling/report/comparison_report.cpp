#include <fmt/format.h>

#include <algorithm>

#include <nlohmann/json.hpp>
#include "profiling/base/process.h"
#include "profiling/model/wording.h"
#include "profiling/report/bar_charts.h"
#include "profiling/report/report_parts.h"

namespace ks {
namespace {

using Outcome = Change::Outcome;

// So that a chart fits on a page.
constexpr std::size_t kMaxBars = 30;

std::string cellOf(const Change& change, const Case* row) {
  if (row == nullptr) return "";
  const Series* time = change.ratio ? row->series(change.mode) : row->headline();
  return time != nullptr ? formatTime(time->summary.median) : describeVerdict(*row);
}

std::string problemOf(const Run& before, const Run& after, const Change& change) {
  const Case& row = change.row();
  const Run& other = change.after != nullptr ? before : after;
  // Without a partner, it is named by all that sets it apart from the other run's cases.
  Params apart = row.params;
  std::erase_if(apart, [&](const auto& param) {
    return std::ranges::none_of(other.cases, [&](const Case& each) {
      return each.op == row.op &&
             (!each.params.contains(param.first) || each.params.at(param.first) != param.second);
    });
  });
  const bool isPaired = change.before != nullptr && change.after != nullptr;
  return isPaired || apart.empty() || !row.workload.empty()
             ? titleOfProblem(change.after != nullptr ? after : before, row)
             : row.op + ", " + toString(apart);
}

}  // namespace

Table tableOf(const Run& before, const Run& after, const Comparison& comparison) {
  Table table = Table::withLabels({"Problem", "Variant", "Old", "New", "Change in time", "Outcome", "Note"});
  for (const Change& change : comparison.changes) {
    if (change.outcome == Outcome::NotRun && change.advice.empty()) continue;
    const bool isGain = change.outcome == Outcome::Faster || change.outcome == Outcome::Fixed;
    table.rows.push_back({{problemOf(before, after, change)},
                          {change.row().variant},
                          {cellOf(change, change.before)},
                          {cellOf(change, change.after)},
                          {formatChange(change)},
                          {toString(change.outcome) + (change.regressed ? ": regression" : ""),
                           change.regressed ? Tone::Bad : (isGain ? Tone::Good : Tone::Plain)},
                          {change.advice, Tone::Muted}});
  }
  return table.withoutBlankColumns();
}

Report reportOn(const Run& before, const Run& after, double threshold) {
  const Comparison comparison = compare(before, after, threshold);
  Report report;
  report.title = fmt::format("{} against {}", nameOf(after), nameOf(before));
  report.subtitle = after.manifest.isImported() ? toString(after.manifest.origin)
                                                : after.manifest.nameOf(after.manifest.device);
  report.verdict = {comparison.tally(),
                    comparison.regressed() ? Tone::Bad : (comparison.isDecided() ? Tone::Good : Tone::Plain)};
  Report::Section outcomes{"Outcomes"};
  for (const auto& warning : comparison.warnings)
    outcomes.blocks.emplace_back(Report::Text{"Warning: " + warning + ".", Tone::Bad});
  outcomes.blocks.emplace_back(tableOf(before, after, comparison));
  Report::Section charts{"Changes"};
  std::vector<NamedChange> timed;
  for (const Change& change : comparison.changes) {
    if (change.ratio)
      timed.push_back(
          {problemOf(before, after, change) + ": " + change.row().variant, *change.ratio, change.outcome});
  }
  for (std::size_t first = 0; first < timed.size(); first += kMaxBars)
    charts.blocks.emplace_back(
        changesChart(std::span(timed).subspan(first, std::min(kMaxBars, timed.size() - first)), threshold));
  report.sections = {
      outcomes,
      charts,
      {"Method",
       {Report::Text{
           "Cases are paired if their parameters are equal. A change is the new median over the old, in a "
           "mode that both were timed in. Its interval covers the noise within each run, and the usual drift "
           "between runs. Faster and slower mean that the interval leaves out zero; same, that it is narrow "
           "round zero. A regression is a kernel that is newly wrong, skipped or missing, or that is slower "
           "by more than the threshold, and than chance explains among so many cases."}}}};
  for (const Run* run : {&before, &after}) {
    auto& section = report.sections.emplace_back(
        Report::Section{(run == &before ? "Old: " : "New: ") + nameOf(*run), {machineOf(*run)}});
    if (const std::string command = forShell(run->manifest.command()); !command.empty())
      section.blocks.emplace_back(Report::Command{command});
  }
  std::erase_if(report.sections, [](const Report::Section& section) { return section.blocks.empty(); });
  const Json data = toJson(comparison);
  report.json = dump(data, 2);
  Json rows = data.at("cases");
  for (Json& row : rows) {
    if (const Json interval = row.at("interval"); !interval.is_null())
      row.update({{"ratio_low", interval[0]}, {"ratio_high", interval[1]}});
  }
  report.summary = flattened(
      rows, {"op", "workload", "variant", "params", "old_verdict", "new_verdict", "mode", "old_ms", "new_ms",
             "ratio", "ratio_low", "ratio_high", "outcome", "regression", "advice", "warnings"});
  return report;
}

}  // namespace ks
