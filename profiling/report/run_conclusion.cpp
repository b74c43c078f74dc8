// What a report on a run opens with.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "profiling/analysis/answer.h"
#include "profiling/analysis/evidence.h"
#include "profiling/analysis/standing.h"
#include "profiling/model/wording.h"
#include "profiling/report/case_tables.h"
#include "profiling/report/report_parts.h"
#include "profiling/report/run_sections.h"

namespace ks {
namespace {

constexpr std::size_t kMaxDetailedProblems = 4;
constexpr std::size_t kMaxFeaturedKernels = 4;
constexpr std::size_t kMaxExplainedFailures = 8;
constexpr std::size_t kMaxNamedFailures = 3;

// One variant of one op, on all the problems on which it failed.
struct FailedVariant {
  const Case* first;
  int problems = 0;
};

std::vector<FailedVariant> failedVariantsOf(const Run& run) {
  std::vector<FailedVariant> variants;
  for (const Case& row : run.cases) {
    if (!isFailure(row.judgement.verdict)) continue;
    const auto known = std::ranges::find_if(variants, [&](const FailedVariant& each) {
      return each.first->op == row.op && each.first->variant == row.variant;
    });
    ++(known != variants.end() ? *known : variants.emplace_back(FailedVariant{&row})).problems;
  }
  return variants;
}

std::string tallyOf(const Run& run) {
  const auto count = [&](auto which) { return std::ranges::count_if(run.cases, which); };
  const auto failures = count([](const Case& row) { return isFailure(row.judgement.verdict); });
  const auto timed = count(std::mem_fn(&Case::isImported));
  const auto right = count([](const Case& row) { return isRight(row.judgement.verdict); });
  std::vector<std::string> parts;
  for (const auto& [number, what] : {std::pair(failures, "failed"),
                                     {right, "right"},
                                     {timed, "timed but not checked"},
                                     {std::ssize(run.cases) - failures - right - timed, "skipped"}}) {
    if (number > 0) parts.push_back(fmt::format("{} {}", number, what));
  }
  return fmt::format("{} case{}{}{}.", run.cases.size(), run.cases.size() == 1 ? "" : "s",
                     parts.empty() ? "" : ": ", fmt::join(parts, ", "));
}

std::string sentenceOnFailures(const ReportedRun& reported) {
  const auto variants = failedVariantsOf(reported.run);
  if (variants.size() > kMaxNamedFailures) return fmt::format("{} kernels fail.", variants.size());
  std::vector<std::string> sentences;
  for (const auto& [row, problems] : variants) {
    const Verdict verdict = row->judgement.verdict;
    const char* otherwise = verdict == Verdict::Crashed ? "crashes" : "fails";
    sentences.push_back(fmt::format("{}{} {}{}.", row->variant,
                                    reported.ops.size() > 1 ? " of " + row->op : "",
                                    verdict == Verdict::Wrong ? "is wrong" : otherwise,
                                    problems > 1 ? fmt::format(" on {} problems", problems) : ""));
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::string sentenceOnFastest(const ReportedRun& reported, const Case& fastest) {
  const auto ranked = rankedVariants(reported.run.cases, fastest);
  const std::string name = fastest.isReference() ? "the libtorch reference" : fastest.variant;
  const std::string time = formatTime(fastest.headline()->summary.median);
  if (ranked.size() < 2) return fmt::format("{} takes {}", name, time);
  std::vector<std::string> gains{comparedWith(fastest, *ranked[1])};
  if (const Case* base = sibling(reported.run.cases, fastest, reported.options.base);
      base != nullptr && base != ranked[1] && base != &fastest)
    gains.push_back(comparedWith(fastest, *base));
  std::erase(gains, "");
  return fmt::format("{} is fastest, at {}{}{}", name, time, gains.empty() ? "" : ": ",
                     fmt::join(gains, " and "));
}

std::string sentenceOnSeveralOps(const ReportedRun& reported) {
  std::map<std::string, int> wins;
  std::vector<Estimate> gains;
  int timed = 0;
  for (const auto& op : reported.ops) {
    const Case* fastest = fastestOf(op.largest);
    if (fastest == nullptr) continue;
    ++timed;
    ++wins[fastest->variant];
    if (const auto gain = speedupOver(op.largest, *fastest, reported.options.base))
      gains.push_back(gain->factor);
  }
  if (wins.empty()) return "";
  const auto& [variant, count] =
      *std::ranges::max_element(wins, {}, [](const auto& each) { return each.second; });
  std::string winner = fmt::format("{} is fastest in {} of {} ops.",
                                   variant == kReference ? "The libtorch reference" : variant, count, timed);
  if (gains.size() < 2) return winner;
  const auto [least, most] = std::ranges::minmax(gains, {}, &Estimate::value);
  return fmt::format("{} The best speed-ups over {} range from {} to {}.", winner,
                     reported.options.base == kReference ? "the reference" : reported.options.base,
                     formatFactor(least), formatFactor(most));
}

// The launches in a report of Nsight Compute's are no rivals, so the longest matters most.
std::string sentenceOnLaunches(const Run& run) {
  const Case& row = mostTellingOf(run.cases);
  if (row.headline() == nullptr) return "";
  const std::string limit = describeLimit(row);
  return fmt::format(
      "{} takes {}{}.{}{}", row.variant, formatTime(row.headline()->summary.median),
      run.cases.size() > 1 ? fmt::format(", the longest of {} launches", run.cases.size()) : "",
      limit.empty() ? "" : " ", limit);
}

std::string sentenceOnSpeed(const ReportedRun& reported) {
  if (reported.run.manifest.origin == Origin::NsightCompute && !reported.run.cases.empty())
    return sentenceOnLaunches(reported.run);
  if (reported.ops.size() != 1) return sentenceOnSeveralOps(reported);
  const auto& [all, largest] = reported.ops.front();
  const Case* fastest = fastestOf(largest);
  if (fastest == nullptr) return "";
  std::string sentence = sentenceOnFastest(reported, *fastest) + ".";
  if (all.size() > 1) return fmt::format("On the largest of {} problems, {}", all.size(), sentence);
  if (fastest->isReference()) sentence[0] = 'T';
  return sentence;
}

void addFailures(Report::Section& section, const Run& run) {
  const auto variants = failedVariantsOf(run);
  for (const auto& [row, problems] :
       std::span(variants).first(std::min(variants.size(), kMaxExplainedFailures))) {
    addText(section,
            fmt::format("{}: {}{}", titleOfProblem(run, *row), answerFor(run, *row).sentence,
                        problems > 1 ? fmt::format(" It fails on {} problems in all.", problems) : ""),
            Tone::Bad);
    if (row->replay) section.blocks.emplace_back(Report::Command{replayCommand(*row, run.folder)});
  }
  if (variants.size() > kMaxExplainedFailures)
    addText(section, fmt::format("{} more kernels fail.", variants.size() - kMaxExplainedFailures),
            Tone::Bad);
}

void addKernels(Report::Section& section, const ReportedRun& reported, ReportedRun::Group group) {
  bool lacksCounters = false;
  for (const Case* row : ReportedRun::featuredIn(group)) {
    const Change* change = reported.changeOf(*row);
    std::vector<std::string> sentences{answerFor(reported.run, *row, reported.options.base).sentence,
                                       row->diagnosis.empty() ? describeLimit(*row) : "",
                                       change != nullptr ? sentenceOnBaseline(*change) : ""};
    std::erase(sentences, "");
    addText(section, fmt::format("{}", fmt::join(sentences, " ")));
    lacksCounters = lacksCounters || (row->device.isGpu() && !row->counters);
  }
  if (lacksCounters)
    addText(section,
            "A run with --ncu, or Profile in the window, adds hardware counters and names the bottleneck.",
            Tone::Muted);
}

// The winner of the largest problem need not win the others.
std::string sentenceOnSweep(const Run& run, const ReportedRun::OpProblems& op) {
  std::string largest = "The largest problem is " + titleOfProblem(run, op.largest.front()) + ".";
  const Case* winner = fastestOf(op.largest);
  if (winner == nullptr || rankedVariants(op.largest, *winner).size() < 2) return largest;
  const auto wins = std::ranges::count_if(op.all, [&](ReportedRun::Group group) {
    const Case* fastest = fastestOf(group);
    return fastest != nullptr && fastest->variant == winner->variant;
  });
  return fmt::format("{} is fastest on {} of the {} problems. {}",
                     winner->isReference() ? "The libtorch reference" : winner->variant, wins, op.all.size(),
                     largest);
}

Table tableOfOps(const ReportedRun& reported) {
  using enum case_column::Id;
  const std::string_view base = reported.options.base;
  Table table{{{"Problem"},
               {"Fastest"},
               headingOf(kMedian),
               headingOf(kSpeedup, base),
               {"Against the next"},
               {"What limits it"}}};
  for (const auto& op : reported.ops) {
    const Case* row = fastestOf(op.largest);
    if (row == nullptr) continue;
    const auto ranked = rankedVariants(op.largest, *row);
    const bool hasNext = ranked.size() > 1 && ranked[1]->variant != base;
    table.addRow({titleOfProblem(reported.run, *row), row->variant,
                  formatTime(row->headline()->summary.median),
                  cellOf(reported.run, *row, kSpeedup, nullptr, base).text,
                  hasNext ? comparedWith(*row, *ranked[1]) : "", describeLimit(*row)});
  }
  return table.withoutBlankColumns();
}

}  // namespace

ReportedRun::ReportedRun(const Run& run, const ReportOptions& options)
    : run(run),
      options(options),
      comparison(options.baseline != nullptr ? compare(*options.baseline, run) : Comparison()),
      rivalComparisons(rivalComparisonsOf(run)),
      sweeps(sweptTimesOf(run)) {
  for (const Group group : groupsOf(run.cases)) {
    if (ops.empty() || ops.back().all.front().front().op != group.front().op) ops.emplace_back();
    ops.back().all.push_back(group);
  }
  for (OpProblems& op : ops) op.largest = largestOf(op.all);
}

const Change* ReportedRun::changeOf(const Case& row) const {
  return comparison.changes.empty() ? nullptr : &comparison.changes.at(&row - run.cases.data());
}

std::vector<ReportedRun::Group> ReportedRun::detailed() const {
  const bool showsAll = run.manifest.isImported() || groupsOf(run.cases).size() <= kMaxDetailedProblems;
  std::vector<Group> groups;
  for (const OpProblems& op : ops) {
    groups.push_back(op.largest);
    std::ranges::copy_if(op.all, std::back_inserter(groups),
                         [&](Group group) { return showsAll && group.data() != op.largest.data(); });
  }
  return groups;
}

std::vector<const Case*> ReportedRun::featuredIn(Group group) {
  std::vector<const Case*> rows;
  for (const Case& row : group) {
    if (row.build && row.headline() != nullptr) rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, {}, [](const Case* row) { return row->headline()->summary.median; });
  rows.resize(std::min(rows.size(), kMaxFeaturedKernels));
  if (const Case* fastest = fastestOf(group); fastest != nullptr && std::ranges::count(rows, fastest) == 0)
    rows.push_back(fastest);
  return rows;
}

Report::Text headlineOf(const ReportedRun& reported) {
  const Run& run = reported.run;
  const std::string failures = sentenceOnFailures(reported);
  const std::string speed = sentenceOnSpeed(reported);
  const bool regressed = reported.options.baseline != nullptr && reported.comparison.regressed();
  std::vector<std::string> sentences{failures, speed, failures.empty() && speed.empty() ? tallyOf(run) : "",
                                     regressed ? "There is a regression against the baseline." : "",
                                     run.isComplete() ? "" : "The run is not complete."};
  std::erase(sentences, "");
  const bool isChecked = !speed.empty() && run.isComplete() && !run.manifest.isImported();
  const Tone otherwise = isChecked ? Tone::Good : Tone::Plain;
  return {fmt::format("{}", fmt::join(sentences, " ")),
          !failures.empty() || regressed ? Tone::Bad : otherwise};
}

Report::Section conclusionOf(const ReportedRun& reported) {
  const Run& run = reported.run;
  Report::Section section{"Conclusion"};
  if (run.manifest.isImported()) return section;
  addFailures(section, run);
  if (reported.ops.size() == 1) {
    const auto& op = reported.ops.front();
    if (op.all.size() > 1) addText(section, sentenceOnSweep(run, op));
    addKernels(section, reported, op.largest);
  } else {
    addTable(section, tableOfOps(reported));
    for (const auto& op : reported.ops) {
      if (std::ranges::any_of(op.largest, [](const Case& row) { return row.build.has_value(); }))
        addKernels(section, reported, op.largest);
    }
  }
  addBenchFindings(section, reported);
  if (const Run* baseline = reported.options.baseline) {
    addText(section, fmt::format("The baseline is {}. {}", nameOf(*baseline), reported.comparison.tally()),
            reported.comparison.regressed() ? Tone::Bad : Tone::Plain);
    for (const auto& warning : reported.comparison.warnings)
      addText(section, "Warning: " + warning + ".", Tone::Bad);
  }
  addText(section, tallyOf(run), Tone::Muted);
  return section;
}

}  // namespace ks
