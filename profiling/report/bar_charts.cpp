#include "profiling/report/bar_charts.h"

#include <algorithm>
#include <cmath>

#include "profiling/base/language.h"
#include "profiling/model/wording.h"

namespace ks {
namespace {

using ChartAxis = ChartModel::Axis;
using Box = ChartModel::Box;
using Label = ChartModel::Label;
using Line = ChartModel::Line;

struct Bar {
  std::string name;
  Summary summary;
  Rgb colour;
  const Series* before = nullptr;
  int caseIndex = -1;
  bool hasSpread = true;
};

std::string tipOf(const Bar& bar) {
  const Summary& summary = bar.summary;
  std::string tip = bar.name + "\n" + phrase("median {}", formatTime(summary.median));
  if (summary.count > 2)
    tip += "\n" + phrase("quartiles {} to {}, of {} samples", formatTime(summary.lowerQuartile),
                         formatTime(summary.upperQuartile), summary.count);
  if (bar.before != nullptr) tip += "\n" + phrase("baseline {}", formatSpread(bar.before->summary));
  return tip;
}

// A bar's length would mean nothing on a log axis, which has no zero, so there each time is a point.
void addTime(ChartModel& chart, const Bar& bar, double y, double half) {
  const double median = bar.summary.median;
  const auto before = medianOf(bar.before);
  if (chart.x.scale == ChartAxis::Scale::Linear) {
    if (before) chart.marks.emplace_back(Box::ofBaseline({0, y - 0.42}, {*before, y + 0.42}, bar.colour));
    chart.marks.emplace_back(Box{{0, y - half}, {median, y + half}, {bar.colour}});
    return;
  }
  if (before)
    chart.marks.emplace_back(Line{
        .points = {{*before, y}}, .colour = {bar.colour}, .symbol = Line::Symbol::Ring, .symbolSize = 15});
  chart.marks.emplace_back(
      Line{.points = {{median, y}}, .colour = {bar.colour}, .symbol = Line::Symbol::Dot, .symbolSize = 11});
}

ChartModel chartOf(const std::string& title, const std::vector<Bar>& bars, bool isNarrow) {
  if (bars.empty()) return {};
  Extent times;
  for (const Bar& bar : bars) {
    times.include(std::max(bar.summary.lowerQuartile, 1e-6));
    times.include(bar.summary.upperQuartile);
    if (bar.before != nullptr) times.include(std::max(bar.before->summary.median, 1e-6));
  }
  const bool logarithmic = times.isWide();
  const bool hasBaseline = std::ranges::any_of(bars, &Bar::before);
  const double start = logarithmic ? std::pow(10, std::floor(std::log10(times.low / 1.5))) : 0;
  // The space on the right is for the longest bar's label. A point has its label toward the middle.
  const double labelFraction = isNarrow ? 0.7 : 0.22;
  const double end = times.high * (logarithmic ? std::pow(times.high / start, 0.1) : 1 + labelFraction);
  ChartModel chart{title, ChartAxis::ofTime({start, end}, logarithmic)};
  if (logarithmic) chart.qualifier = phrase(", on a log scale");
  if (hasBaseline)
    chart.qualifier += logarithmic ? phrase("; rings: the baseline") : phrase("; dashed: the baseline");
  if (isNarrow) chart.x.maxTicks = 4;

  const double half = hasBaseline ? 0.25 : 0.36;
  for (const Bar& bar : bars) {
    const Summary& summary = bar.summary;
    const auto y = static_cast<double>(chart.y.rows.size());
    chart.y.rows.push_back(bar.name);
    const double before = bar.before != nullptr ? bar.before->summary.median : start;
    const double reach = std::max(summary.upperQuartile, before);
    if (summary.count > 2 && logarithmic)
      chart.addWhisker(summary.lowerQuartile, summary.upperQuartile, y, {bar.colour});
    addTime(chart, bar, y, half);
    chart.tips.push_back({{start, y - 0.36}, {reach, y + 0.36}, tipOf(bar), bar.caseIndex});
    if (summary.count > 2 && !logarithmic)
      chart.addWhisker(summary.lowerQuartile, summary.upperQuartile, y, {});
    const std::string label = bar.hasSpread ? formatSpread(summary) : formatTime(summary.median);
    if (logarithmic && reach > std::sqrt(start * end)) {
      const double near = std::min(summary.lowerQuartile, bar.before != nullptr ? before : end);
      chart.marks.emplace_back(Label{.at = {near, y}, .text = label + "  ", .isOnLeft = true});
    } else {
      chart.marks.emplace_back(Label{{reach, y}, logarithmic ? "  " + label : label});
    }
  }
  return chart;
}

}  // namespace

Rgb colourOf(const Case& row, const Series* series) {
  constexpr int kLightGrey = 230;
  Rgb colour = colourOfVariant(row.variant);
  if (series == row.headline()) return colour;
  for (auto& channel : colour) channel = static_cast<std::uint8_t>((channel + kLightGrey) / 2);
  return colour;
}

ChartModel variantsChart(const std::string& title, const CaseInRun& subject, BarLayout layout) {
  const Case& row = subject.row;
  std::vector<Bar> bars;
  std::ptrdiff_t selected = 0;
  for (const auto& other : subject.run.cases) {
    const Series* series = other.headline();
    if (&other == &row) selected = std::ssize(bars);
    if (other.group != row.group || series == nullptr) continue;
    Bar& bar = bars.emplace_back(Bar{other.variant + ", " + describeMode(series->mode), series->summary,
                                     colourOf(other, series), subject.before(other, *series),
                                     subject.indexOf(other)});
    if (!other.isImported()) continue;
    bar.name = other.variant;
    bar.colour = colourOfVariant(&other == &row ? "cuda-basic" : "reference");
  }
  if (const auto count = layout.maxBars; std::ssize(bars) > count) {
    const auto first =
        bars.begin() + std::clamp<std::ptrdiff_t>(selected - (count / 2), 0, std::ssize(bars) - count);
    bars = std::vector(first, first + count);
  }
  return chartOf(title, bars, layout.isNarrow);
}

ChartModel modesChart(const CaseInRun& subject) {
  constexpr Rgb kGrey{192, 192, 192};
  const Case& row = subject.row;
  if (row.warm() == nullptr) return {};
  std::vector<Bar> bars;
  for (const Series* series :
       {row.headline(), row.warm(), row.series(mode::kGraph), row.series(mode::kHost)}) {
    if (series != nullptr)
      bars.push_back(
          {describeMode(series->mode), series->summary, colourOf(row, series), subject.before(row, *series)});
  }
  for (const auto& [name, ms] : {std::pair(std::string("CUPTI"), row.cuptiMs()),
                                 std::pair(phrase("empty kernel"), row.emptyKernelMs)}) {
    if (ms) bars.push_back({name, Series::of({}, {*ms}).summary, kGrey, nullptr, -1, false});
  }
  return chartOf(phrase("{}, by mode", row.variant), bars, true);
}

ChartModel stagesChart(const CaseInRun& subject) {
  const Case& row = subject.row;
  const Case* reference = row.isReference() ? nullptr : sibling(subject.run.cases, row, kReference);
  std::vector<Bar> bars;
  for (const Stage& stage : row.stages) {
    for (const Case* side : {reference, &row}) {
      if (side == nullptr) continue;
      if (const auto found = std::ranges::find(side->stages, stage.name, &Stage::name);
          found != side->stages.end())
        bars.push_back(
            {stage.name + ", " + side->variant, found->time.summary, colourOfVariant(side->variant)});
    }
  }
  const bool isPlan = !row.stages.empty() && row.stages[0].kind == Stage::Kind::Plan;
  return chartOf(isPlan ? phrase("Its plan, made once") : phrase("Each stage alone"), bars, true);
}

ChartModel changesChart(std::span<const NamedChange> changes, double threshold) {
  constexpr Rgb kBand{238, 241, 245}, kFaster{0, 121, 90}, kSlower{194, 59, 30}, kNeither{102, 109, 118};
  double reach = 1 + std::max(2 * threshold, 0.05);
  for (const auto& [name, ratio, outcome] : changes)
    reach = std::clamp(std::max(ratio.high, 1 / ratio.low), reach, 1e6);
  // The space on the right is for the outcomes.
  ChartModel chart{"New time over old, with its interval; the band is the threshold",
                   {.scale = ChartAxis::Scale::Log,
                    .range = Extent{1 / reach, std::pow(reach, 1.3)},
                    .format = [](double ratio) { return fmt::format("{:g}×", ratio); }}};
  const double bottom = static_cast<double>(changes.size()) - 0.4;
  chart.marks.emplace_back(Box{{1 / (1 + threshold), -0.6}, {1 + threshold, bottom}, {kBand}});
  chart.marks.emplace_back(Line{{{1, -0.6}, {1, bottom}}, {kNeither}});
  for (const auto& [name, ratio, outcome] : changes) {
    const Rgb otherwise = outcome == Change::Outcome::Faster ? kFaster : kNeither;
    const ChartModel::Colour colour{outcome == Change::Outcome::Slower ? kSlower : otherwise};
    const auto y = static_cast<double>(chart.y.rows.size());
    chart.y.rows.push_back(name);
    chart.addWhisker(ratio.low, std::min(ratio.high, reach), y, colour);
    chart.marks.emplace_back(
        Line{.points = {{ratio.value, y}}, .colour = colour, .symbol = Line::Symbol::Dot, .symbolSize = 7});
    chart.marks.emplace_back(Label{{reach, y}, toString(outcome)});
  }
  return chart;
}

}  // namespace ks
