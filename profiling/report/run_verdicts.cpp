// A report's table of cases, and its summary of a sweep that is too long to list.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "profiling/analysis/standing.h"
#include "profiling/model/wording.h"
#include "profiling/report/case_tables.h"
#include "profiling/report/report_parts.h"
#include "profiling/report/run_sections.h"

namespace ks {
namespace {

// About a page.
constexpr std::size_t kMaxListedCases = 40;

struct VariantTotals {
  std::string variant;
  int right = 0, failed = 0, fastest = 0;
  Extent times{};
  std::vector<double> speedups{};
};

bool didNotRun(const Case& row) {
  return row.judgement.verdict == Verdict::Skipped && row.headline() == nullptr;
}

std::string factorOf(double value) { return formatFactor({value, value * 0.99, value * 1.01}); }

std::string fromTo(const std::string& low, const std::string& high) {
  return low == high ? low : low + " to " + high;
}

std::vector<VariantTotals> totalsOf(const ReportedRun::OpProblems& op, std::string_view base) {
  std::vector<VariantTotals> totals;
  for (const auto group : op.all) {
    const Case* fastest = fastestOf(group);
    for (const Case& row : group) {
      if (didNotRun(row)) continue;
      const auto known = std::ranges::find(totals, row.variant, &VariantTotals::variant);
      VariantTotals& total = known != totals.end() ? *known : totals.emplace_back(VariantTotals{row.variant});
      ++(isFailure(row.judgement.verdict) ? total.failed : total.right);
      total.fastest += &row == fastest ? 1 : 0;
      if (const auto time = medianOf(row.headline())) total.times.include(*time);
      if (const auto gain = speedupOver(group, row, base)) total.speedups.push_back(gain->factor.value);
    }
  }
  std::ranges::stable_sort(totals, std::greater(),
                           [](const VariantTotals& each) { return std::pair(each.failed, each.fastest); });
  return totals;
}

Table sweepSummary(const ReportedRun::OpProblems& op, std::string_view base) {
  Table table = Table::withLabels({"Variant", "Right on", "Failed on", "Fastest on", "Medians",
                                   headingOf(case_column::kSpeedup, base).label, "Geometric mean"});
  for (const auto& [variant, right, failed, fastest, times, speedups] : totalsOf(op, base)) {
    if (table.rows.size() == kMaxListedCases) break;
    auto& cells =
        table.addRow({variant, formatCount(right), formatCount(failed), formatCount(fastest),
                      times.high > 0 ? fromTo(formatTime(times.low), formatTime(times.high)) : "", "", ""});
    if (failed > 0) cells[2].tone = Tone::Bad;
    if (speedups.empty()) continue;
    double logs = 0;
    for (const double gain : speedups) logs += std::log(gain);
    cells[5].text = fromTo(factorOf(std::ranges::min(speedups)), factorOf(std::ranges::max(speedups)));
    cells[6].text = factorOf(std::exp(logs / static_cast<double>(speedups.size())));
  }
  return table.withoutBlankColumns();
}

// Of very many builds: the reference, then failures, then the fastest.
std::vector<const Case*> mostTellingCases(ReportedRun::Group group) {
  std::vector<const Case*> rows;
  for (const Case& row : group) {
    if (!didNotRun(row)) rows.push_back(&row);
  }
  if (rows.size() <= kMaxListedCases) return rows;
  std::ranges::stable_sort(
      rows, {}, [](const Case* row) { return std::pair(!row->isReference(), medianOf(row->headline())); });
  rows.resize(kMaxListedCases);
  return rows;
}

}  // namespace

Report::Section verdictsOf(const ReportedRun& reported) {
  using enum case_column::Id;
  const Run& run = reported.run;
  Report::Section section{"Verdicts"};
  std::vector<const Case*> shown;
  std::map<std::string, std::set<std::string>> skippedByReason;
  for (const Case& row : run.cases) {
    if (didNotRun(row)) {
      skippedByReason[firstLine(row.judgement.reason)].insert(row.variant);
    } else {
      shown.push_back(&row);
    }
  }
  // A benchmark's workloads each stand for themselves, and so do another program's results.
  if (shown.size() > kMaxListedCases && !run.manifest.request.bench && !run.manifest.isImported()) {
    shown.clear();
    for (const auto& op : reported.ops) {
      std::ranges::copy(mostTellingCases(op.largest), std::back_inserter(shown));
      if (op.all.size() == 1) continue;
      section.blocks.emplace_back(
          Report::Heading{fmt::format("{}, over {} problems", op.largest.front().op, op.all.size())});
      addTable(section, sweepSummary(op, reported.options.base));
    }
    if (!section.blocks.empty()) section.blocks.emplace_back(Report::Heading{"On the largest problem"});
  }
  std::vector columns{kOp,      kProblem,  kVariant,   kDevice,        kVerdict,      kMedian,
                      kSpeedup, kBaseline, kBandwidth, kAbsoluteError, kRelativeError};
  if (reported.ops.size() == 1 || run.manifest.request.bench) std::erase(columns, kOp);
  if (groupsOf(run.cases).size() == reported.ops.size() && !run.manifest.request.bench &&
      !run.manifest.isImported())
    std::erase(columns, kProblem);
  addTable(section, caseTable(run, shown, columns, reported.comparison.changes, reported.options.base));
  if (std::cmp_less(shown.size(), std::ranges::count_if(run.cases, std::not_fn(didNotRun))))
    addText(section, fmt::format("A report as CSV or JSON has all {} cases.", run.cases.size()), Tone::Muted);
  for (const auto& [reason, variants] : skippedByReason)
    addText(section, fmt::format("Skipped: {} ({}).", fmt::join(variants, ", "), reason), Tone::Muted);
  return section;
}

}  // namespace ks
