#include "profiling/report/bench_tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "profiling/model/wording.h"

namespace ks {
namespace {

void addStepCells(std::vector<Cell>& cells, const SweptTimes::Step& step) {
  const bool isCompared = step.against != nullptr;
  cells.insert(cells.end(), {{formatTime(step.row->headline()->summary.median)},
                             {isCompared ? fmt::format("{:.2f}", step.ratio) : ""},
                             {isCompared ? step.against->workload : ""},
                             {step.isCliff ? "cliff" : "", Tone::Bad}});
}

}  // namespace

std::string RivalComparison::title() const { return fmt::format("Compared with {}", rival); }

Table RivalComparison::table() const {
  Table table = Table::withLabels({"Workload", "Variant", "Median", "Against", "Its median", "Speed-up", ""});
  for (const Rivalry& each : rivalries) {
    const auto timeOf = [&](const Case* row) {
      return formatTime(row->series(each.speedup.mode)->summary.median);
    };
    table
        .addRow({each.row->workload, each.row->variant, timeOf(each.row), each.rival->*nameOf,
                 timeOf(each.rival), formatSpeedup(each.speedup, *each.row)})
        .push_back(each.fallsShort() ? Cell{"slower", Tone::Bad}
                                     : Cell{each.mayFallShort() ? "perhaps slower" : ""});
  }
  return table.withoutBlankColumns();
}

Cell RivalComparison::tally() const {
  const auto slower = std::ranges::count_if(rivalries, &Rivalry::fallsShort);
  const auto doubtful = std::ranges::count_if(rivalries, &Rivalry::mayFallShort);
  return {
      fmt::format(
          "Slower than {} by more than the noise: {} of {}.{}", rival, slower, rivalries.size(),
          doubtful > 0 ? fmt::format(" Perhaps slower, with too few samples to tell: {}.", doubtful) : ""),
      slower > 0 ? Tone::Bad : Tone::Plain};
}

std::vector<RivalComparison> rivalComparisonsOf(const Run& run) {
  std::vector<RivalComparison> comparisons{{"PyTorch", &Case::variant, againstPyTorch(run)},
                                           {"float32", &Case::workload, againstFloat32(run)}};
  std::erase_if(comparisons, [](const RivalComparison& each) { return each.rivalries.empty(); });
  return comparisons;
}

Table stepTable(const SweptTimes& sweep) {
  Table table = Table::withLabels({sweep.name, "Verdict", "Median", "Time ratio", "To", ""});
  for (const SweptTimes::Step& step : sweep.steps)
    addStepCells(table.addRow({step.value, std::string(toString(step.row->judgement.verdict))}), step);
  return table;
}

Table steepestStepTable(std::span<const SweptTimes> sweeps) {
  Table table = Table::withLabels({"Sweep", "Variant", "Steepest step", "Median", "Time ratio", "To", ""});
  for (const auto& [op, variant, axis, steps] : sweeps) {
    const SweptTimes::Step& steepest = *std::ranges::max_element(steps, {}, &SweptTimes::Step::ratio);
    if (steepest.against != nullptr)
      addStepCells(table.addRow({fmt::format("{} by {}", op, axis), variant, steepest.value}), steepest);
  }
  return table.withoutBlankColumns();
}

std::vector<std::string> describeCliffs(std::span<const SweptTimes> sweeps) {
  std::vector<SweptTimes::Step> cliffs;
  for (const SweptTimes& sweep : sweeps)
    std::ranges::copy_if(sweep.steps, std::back_inserter(cliffs), &SweptTimes::Step::isCliff);
  std::ranges::stable_sort(cliffs, std::greater(), &SweptTimes::Step::ratio);
  std::vector<std::string> sentences(cliffs.size());
  std::ranges::transform(cliffs, sentences.begin(), [](const SweptTimes::Step& cliff) {
    return fmt::format("{} takes {:.2f} times as long on {} as on {}.", cliff.row->variant, cliff.ratio,
                       cliff.row->workload, cliff.against->workload);
  });
  return sentences;
}

std::string definitionOfCliff() {
  return fmt::format(
      "A cliff is a cloud that takes over {:g} times as long as the uniform one, or a problem that takes "
      "over {:g} times as long as a larger one.",
      kMaxCloudRatio, kMaxSmallerRatio);
}

}  // namespace ks
