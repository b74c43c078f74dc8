#include "profiling/report/counter_tables.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "profiling/analysis/evidence.h"
#include "profiling/base/language.h"
#include "profiling/counters/sass.h"
#include "profiling/model/diagnosis_text.h"
#include "profiling/model/listing.h"
#include "profiling/model/wording.h"
#include "profiling/trace/kernel_name.h"

namespace ks {
namespace {

// One column of the table of counters.
struct CounterColumn {
  std::string title;
  KernelCounters kernel;
  std::optional<double> minTrafficBytes;
  double coverage = 1;

  static CounterColumn of(std::string title, const CaseCounters& counters) {
    return {std::move(title), counters.total(), counters.minTrafficBytes, counters.coverage};
  }

  std::string trafficFactor() const {
    const auto moved = kernel.values.dramBytes();
    if (!moved || !(minTrafficBytes.value_or(0) > 0)) return "";
    return fmt::format("{:.2f}×", *moved / minTrafficBytes.value_or(1));
  }
};

std::string changeBetween(const CounterDescription& counter, const CounterValues& before,
                          const CounterValues& after) {
  const auto& was = before.*counter.value;
  const auto& is = after.*counter.value;
  if (!was || !is || counter.format(before) == counter.format(after)) return "";
  if (counter.unit == CounterDescription::Unit::Percent) return phrase("{:+.0f} points", *is - *was);
  if (!(*was > 0)) return "";
  return *is >= 2 * *was ? fmt::format("{:.1f}×", *is / *was)
                         : fmt::format("{:+.0f}%", 100 * ((*is / *was) - 1));
}

std::vector<CounterColumn> counterColumnsOf(const CaseInRun& subject, const CaseCounters& counters,
                                            const KernelCounters* kernel) {
  if (kernel != nullptr) return {{shortKernelName(kernel->name), *kernel, {}}};
  std::vector columns{CounterColumn::of(subject.row.variant, counters)};
  if (const Case* rival = rivalOf(subject.run, subject.row); rival != nullptr && rival->counters)
    columns.push_back(CounterColumn::of(rival->variant, *rival->counters));
  return columns;
}

ChartModel percentChart(const std::string& title, const std::vector<std::pair<std::string, double>>& bars,
                        const std::string& variant) {
  // The space on the right is for a full bar's label.
  ChartModel chart{title,
                   {.range = Extent{0, 112},
                    .format = [](double tick) { return fmt::format("{:.0f}%", tick); },
                    .ticks = {0, 50, 100}}};
  for (const auto& [name, percent] : bars) {
    const auto y = static_cast<double>(chart.y.rows.size());
    const double length = std::clamp(percent, 0.0, 100.0);
    chart.y.rows.push_back(name);
    chart.marks.emplace_back(ChartModel::Box{{0, y - 0.34}, {length, y + 0.34}, {colourOfVariant(variant)}});
    chart.marks.emplace_back(ChartModel::Label{{length, y}, fmt::format("{:.0f}%", percent)});
  }
  return chart;
}

std::string causesOnlyIn(const Case& row, const Case& other) {
  std::vector<std::string> causes;
  for (const Bottleneck& each : row.diagnosis) {
    if (each.isFlaw() && std::ranges::count(other.diagnosis, each.cause, &Bottleneck::cause) == 0 &&
        std::ranges::count(causes, nameOf(each.cause)) == 0)
      causes.push_back(nameOf(each.cause));
  }
  return fmt::format("{}", fmt::join(causes, ", "));
}

}  // namespace

const Case* rivalOf(const Run& run, const Case& row) {
  const Case* fastest = nullptr;
  for (const Case& other : run.cases) {
    if (other.group != row.group || other.variant == row.variant || !other.counters ||
        !isRight(other.judgement.verdict))
      continue;
    if (fastest == nullptr || medianOf(other.headline()) < medianOf(fastest->headline())) fastest = &other;
  }
  return fastest;
}

Table counterTable(const CaseInRun& subject, const KernelCounters* kernel) {
  if (!subject.row.counters) return {};
  std::vector<CounterColumn> columns = counterColumnsOf(subject, *subject.row.counters, kernel);
  const Case* before = kernel == nullptr ? subject.before(subject.row) : nullptr;
  const bool hasBaseline = before != nullptr && before->counters;
  if (hasBaseline)
    columns.push_back(CounterColumn::of(phrase("Baseline"), before->counters.value_or(CaseCounters())));
  Table table{{{phrase("Counter")}}};
  for (const CounterColumn& column : columns) table.columns.push_back({column.title});
  table.columns.push_back({phrase("Change"), phrase("From the baseline to this run.")});
  const auto add = [&](const std::string& label, const std::string& description, const auto& textOf,
                       const std::string& change) {
    std::vector<Cell> cells{{.text = label, .whole = description.empty() ? "" : label + ": " + description}};
    for (const CounterColumn& column : columns) cells.push_back({textOf(column)});
    if (std::all_of(cells.begin() + 1, cells.end(), [](const Cell& cell) { return cell.text.empty(); }))
      return;
    cells.push_back({change});
    table.rows.push_back(std::move(cells));
  };
  add(
      phrase("GPU time profiled"),
      phrase("The call has more kernels than are profiled, and the figures leave out the rest."),
      [](const CounterColumn& column) {
        return column.coverage < 0.995 ? fmt::format("{:.0f}%", 100 * column.coverage) : "";
      },
      "");
  for (const CounterDescription& counter : counterDescriptions()) {
    if (counter.label.empty()) continue;
    add(
        counter.label, counter.description,
        [&](const CounterColumn& column) { return counter.format(column.kernel.values); },
        hasBaseline ? changeBetween(counter, columns.back().kernel.values, columns.front().kernel.values)
                    : "");
    if (counter.value == &CounterValues::dramWriteBytes)
      add(phrase("DRAM bytes over minimum traffic"),
          phrase("The op must read each input and write each output once. Stores that stay in L2 can bring "
                 "this under 1."),
          std::mem_fn(&CounterColumn::trafficFactor), "");
    if (counter.value == &CounterValues::theoreticalOccupancyPercent)
      add(
          phrase("Occupancy limited by"), "",
          [](const CounterColumn& column) {
            return column.kernel.values.theoreticalOccupancyPercent.value_or(100) < 100
                       ? describe(column.kernel.limiter)
                       : "";
          },
          "");
  }
  add(
      phrase("Commonest stall"), "",
      [](const CounterColumn& column) { return formatStalls(column.kernel.stalls, 1); }, "");
  return table.withoutBlankColumns();
}

Table kernelCounterTable(const Case& row) {
  using V = CounterValues;
  std::vector<CounterDescription> shown = counterDescriptions();
  constexpr std::array kShown{&V::durationNs,    &V::smPercent,
                              &V::memoryPercent, &V::theoreticalOccupancyPercent,
                              &V::waves,         &V::registers};
  std::erase_if(shown, [&](const CounterDescription& counter) {
    return std::ranges::count(kShown, counter.value) == 0;
  });
  Table table{{{phrase("Launches")}, {phrase("Grid")}, {phrase("Block")}}};
  for (const CounterDescription& counter : shown)
    table.columns.push_back({counter.label, counter.description});
  table.columns.push_back({phrase("Kernel")});
  std::vector<KernelCounters> kernels = row.counters.value_or(CaseCounters()).kernels;
  std::ranges::stable_sort(kernels, std::greater(), &KernelCounters::totalNs);
  for (const KernelCounters& kernel : kernels) {
    auto& cells = table.addRow(
        {formatCount(kernel.launches), formatDimensions(kernel.grid), formatDimensions(kernel.block)});
    for (const CounterDescription& counter : shown) cells.push_back({counter.format(kernel.values)});
    cells.push_back(Cell::shortened(shortKernelName(kernel.name), kernel.name));
  }
  return table.withoutBlankColumns();
}

Table hotLineTable(const Case& row) {
  constexpr std::size_t kMaxTextBytes = 100;
  Table table = Table::withLabels({phrase("Hot line"), phrase("Samples"), phrase("Commonest stall"),
                                   phrase("Excess traffic"), phrase("Source")});
  for (const HotLine& line : row.counters.value_or(CaseCounters()).hotLines) {
    table.addRow({SourceLine{line.file, line.line}.label(), fmt::format("{:.0f}%", 100 * line.share),
                  formatStalls(line.costs.stalls, 1), formatExcessTraffic(line.costs)});
    const auto end = line.text.find(' ', kMaxTextBytes);
    table.rows.back().push_back(
        Cell::shortened(end == std::string::npos ? line.text : line.text.substr(0, end) + " …", line.text));
  }
  return table.withoutBlankColumns();
}

Table sassTable(std::span<const Instruction> code, const std::optional<SourceLine>& place) {
  Table table =
      Table::withLabels({phrase("Offset"), phrase("Samples"), phrase("Commonest stall"),
                         phrase("Excess traffic"), phrase("Executed"), phrase("Active threads"), "SASS"});
  const double samples = totalOf(code).samples;
  for (std::size_t index = 0; index < code.size(); ++index) {
    const auto& [text, source, costs] = code[index];
    if (place && source != *place) continue;
    const bool ran = costs.executed > 0;
    table.addRow({fmt::format("{:04x}", index * sass::kInstructionBytes),
                  costs.samples > 0 ? fmt::format("{:.1f}%", 100 * costs.samples / samples) : "",
                  formatStalls(costs.stalls, 1), formatExcessTraffic(costs),
                  ran ? formatCount(std::llround(costs.executed)) : "",
                  ran ? fmt::format("{:.0f}", costs.threads / costs.executed) : "", text});
  }
  return table.withoutBlankColumns();
}

std::string describeDiagnosisChange(const CaseInRun& subject) {
  const Case& row = subject.row;
  const Case* before = subject.before(row);
  if (before == nullptr || !before->counters || !row.counters ||
      before->counters->isMeasured != row.counters->isMeasured)
    return "";
  const std::string gone = causesOnlyIn(*before, row);
  const std::string added = causesOnlyIn(row, *before);
  return (gone.empty() ? "" : phrase("Gone since the baseline: {}.", gone)) +
         (gone.empty() || added.empty() ? "" : " ") +
         (added.empty() ? "" : phrase("New since the baseline: {}.", added));
}

std::string formatStalls(const Stalls& stalls, std::size_t maxReasons) {
  std::vector<std::string> parts;
  for (const auto& [reason, share] : rankStalls(stalls)) {
    if (parts.size() < maxReasons && reason != "selected")
      parts.push_back(fmt::format("{} {:.0f}%", describeStall(reason).name, 100 * share));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string formatExcessTraffic(const InstructionCosts& costs) {
  constexpr double kMinFactor = 1.3;
  const auto factorOf = [](double all, double excess) { return all > excess ? all / (all - excess) : 0; };
  std::vector<std::string> parts;
  if (const double factor = factorOf(costs.wavefronts, costs.excessWavefronts); factor >= kMinFactor)
    parts.push_back(phrase("{:.1f}× wavefronts", factor));
  if (const double factor = factorOf(costs.sectors, costs.excessSectors); factor >= kMinFactor)
    parts.push_back(phrase("{:.1f}× sectors", factor));
  if (costs.localSectors > 0) parts.push_back(phrase("local memory"));
  return fmt::format("{}", fmt::join(parts, ", "));
}

ChartModel throughputChart(const CounterValues& values, const std::string& variant) {
  std::vector<std::pair<std::string, double>> bars;
  for (const auto& [name, value] : {std::pair(phrase("Compute"), values.smPercent),
                                    {phrase("Memory"), values.memoryPercent},
                                    {phrase("Theoretical occupancy"), values.theoreticalOccupancyPercent},
                                    {phrase("Achieved occupancy"), values.achievedOccupancyPercent}}) {
    if (value && values.smPercent) bars.emplace_back(name, *value);
  }
  return percentChart(phrase("Throughput and occupancy"), bars, variant);
}

ChartModel stallChart(const Stalls& stalls, const std::string& variant) {
  constexpr std::size_t kMaxReasons = 5;
  auto ranked = rankStalls(stalls);
  ranked.resize(std::min(ranked.size(), kMaxReasons));
  std::vector<std::pair<std::string, double>> bars;
  bars.reserve(ranked.size());
  for (const auto& [reason, share] : ranked) bars.emplace_back(describeStall(reason).name, 100 * share);
  ChartModel chart = percentChart(phrase("Stall reasons"), bars, variant);
  for (const auto& [reason, share] : ranked) {
    const auto y = static_cast<double>(chart.tips.size());
    chart.tips.push_back({{0, y - 0.4}, {100, y + 0.4}, describeStall(reason).meaning});
  }
  return chart;
}

}  // namespace ks
