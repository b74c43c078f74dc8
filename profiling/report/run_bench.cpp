// What a report on a `bench` run says of its cliffs, and of its kernels beside PyTorch and float32.
#include <fmt/format.h>

#include <algorithm>

#include "profiling/report/bench_tables.h"
#include "profiling/report/report_parts.h"
#include "profiling/report/run_sections.h"

namespace ks {
namespace {

constexpr std::size_t kMaxListedRivalries = 24;

// Those that fall short, or may, are all listed.
void addRivalries(Report::Section& section, RivalComparison comparison) {
  std::vector<Rivalry>& listed = comparison.rivalries;
  const std::size_t all = listed.size();
  std::ranges::stable_sort(listed, {}, [](const Rivalry& each) { return each.speedup.factor.value; });
  while (listed.size() > kMaxListedRivalries && listed.back().speedup.factor.value >= 1) listed.pop_back();
  section.blocks.emplace_back(Report::Heading{
      comparison.title() +
      (listed.size() < all ? fmt::format(": the lowest {} of {} speed-ups", listed.size(), all) : "")});
  addTable(section, comparison.table());
}

}  // namespace

void addBenchFindings(Report::Section& conclusion, const ReportedRun& reported) {
  for (const RivalComparison& comparison : reported.rivalComparisons)
    conclusion.blocks.emplace_back(comparison.tally());
  if (reported.sweeps.empty()) return;
  const std::vector<std::string> cliffs = describeCliffs(reported.sweeps);
  if (cliffs.empty()) {
    addText(conclusion, "The sweeps have no cliff.");
  } else {
    const std::string count =
        cliffs.size() == 1 ? "one cliff:" : fmt::format("{} cliffs. At the steepest,", cliffs.size());
    addText(conclusion, fmt::format("The sweeps have {} {}", count, cliffs.front()), Tone::Bad);
  }
}

Report::Section benchSweepsOf(const ReportedRun& reported) {
  Report::Section section{"Across the workloads"};
  for (const RivalComparison& comparison : reported.rivalComparisons) addRivalries(section, comparison);
  if (const Table steps = steepestStepTable(reported.sweeps); !steps.rows.empty()) {
    section.blocks.emplace_back(Report::Heading{"Cliffs"});
    addTable(section, steps);
    addText(section, definitionOfCliff(), Tone::Muted);
  }
  return section;
}

}  // namespace ks
