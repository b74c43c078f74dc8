#include "profiling/report/sample_charts.h"

#include <cmath>
#include <utility>

#include "profiling/base/language.h"
#include "profiling/model/wording.h"
#include "profiling/report/bar_charts.h"

namespace ks {
namespace {

using ChartAxis = ChartModel::Axis;
using Box = ChartModel::Box;
using Label = ChartModel::Label;
using Line = ChartModel::Line;

// The headline and, on a GPU, the warm time.
std::vector<const Series*> shownSeries(const Case& row) {
  std::vector<const Series*> series{row.headline(), row.warm()};
  std::erase(series, nullptr);
  return series;
}

Extent extentOf(const std::vector<const Series*>& all) {
  Extent times;
  for (const Series* series : all) {
    for (const double sample : series->samplesMs) times.include(sample);
  }
  return times;
}

// An axis from zero, whose ticks are whole numbers even where there are few.
ChartAxis countAxis(double end, std::string title = {}) {
  ChartAxis axis{.title = std::move(title), .range = Extent{0, end}};
  for (int count = 0; count <= end && end < 6; ++count) axis.ticks.push_back(count);
  return axis;
}

// The swept values, less those whose labels would overlap on a log axis.
std::vector<double> spacedValuesOf(const Sweep& sweep, Extent sizes) {
  const double minRatio = std::pow(sizes.high / sizes.low, 0.18);
  std::set<double> values;
  for (const auto& [variant, curve] : sweep.curves) {
    for (const auto& [value, time] : curve) values.insert(value);
  }
  std::vector<double> ticks;
  for (const double value : values) {
    if (ticks.empty() || value >= ticks.back() * minRatio) ticks.push_back(value);
  }
  return ticks;
}

std::string formatParameter(double value) {
  return std::abs(value) >= 100 && std::abs(value) < 1e15 ? formatCount(std::llround(value))
                                                          : fmt::format("{:g}", value);
}

}  // namespace

ChartModel distributionChart(const CaseInRun& subject) {
  constexpr double kBins = 40;
  const Case& row = subject.row;
  auto all = shownSeries(row);
  const Series* baseline = subject.before(row, *row.headline());
  if (baseline != nullptr) all.insert(all.begin(), baseline);
  const bool logarithmic = extentOf(all).isWide();
  const Extent times = extentOf(all).padded(0.06);
  const auto edgeOf = [&](double bin) {
    return logarithmic ? times.low * std::pow(times.high / times.low, bin / kBins)
                       : std::lerp(times.low, times.high, bin / kBins);
  };
  const auto binOf = [&](double time) {
    return static_cast<int>(kBins * (logarithmic
                                         ? std::log(time / times.low) / std::log(times.high / times.low)
                                         : (time - times.low) / std::max(times.high - times.low, 1e-12)));
  };
  ChartModel chart{phrase("Distribution of {}'s samples", row.variant),
                   ChartAxis::ofTime(times, logarithmic)};
  chart.x.maxTicks = 4;
  int tallest = 1;
  for (const Series* series : all) {
    std::map<int, int> counts;
    for (const double sample : series->samplesMs) tallest = std::max(tallest, ++counts[binOf(sample)]);
    const std::string name = series == baseline ? phrase("baseline") : describeMode(series->mode);
    std::string legend = fmt::format("{}, n = {}", name, series->samplesMs.size());
    for (const auto& [bin, count] : counts) {
      const ChartModel::Point from{edgeOf(bin), 0};
      const ChartModel::Point to{edgeOf(bin + 0.92), static_cast<double>(count)};
      const std::string once = std::exchange(legend, {});
      chart.marks.emplace_back(series == baseline
                                   ? Box::ofBaseline(from, to, colourOfVariant(row.variant), once)
                                   : Box{from, to, {colourOf(row, series), 225}, once});
      chart.tips.push_back({from, to,
                            phrase("{}: {} from {} to {}", name, count, formatTime(edgeOf(bin)),
                                   formatTime(edgeOf(bin + 1)))});
    }
  }
  chart.y = countAxis(tallest * 1.1, phrase("samples"));
  return chart;
}

ChartModel sequenceChart(const Case& row) {
  const Extent times = extentOf(shownSeries(row));
  ChartModel chart{.title = phrase("Samples in the order taken"),
                   .y = ChartAxis::ofTime(times.padded(0.15), times.isWide())};
  double longest = 0;
  for (const Series* series : shownSeries(row)) {
    Line line{.points = {},
              .colour = {colourOf(row, series)},
              .symbol = Line::Symbol::Dot,
              .symbolSize = series->samplesMs.size() > 100 ? 3 : 5,
              .legend = describeMode(series->mode)};
    for (const double sample : series->samplesMs)
      line.points.push_back({static_cast<double>(line.points.size() + 1), sample});
    longest = std::max(longest, static_cast<double>(line.points.size()));
    chart.marks.emplace_back(std::move(line));
  }
  chart.x = countAxis(longest + 1);
  chart.x.format = [](double number) { return number > 0 ? fmt::format("#{:g}", number) : ""; };
  return chart;
}

ChartModel sweepChart(const std::string& title, const Sweep& sweep, const Sweep& before) {
  constexpr int kBaselineAlpha = 150;
  ChartModel chart{title,
                   {.title = sweep.parameter, .format = formatParameter, .followers = sweep.followers}};
  Extent sizes;
  Extent times;
  const auto pointsOf = [&](const Sweep::Curve& curve) {
    ChartModel::Points points;
    for (const auto& [value, time] : curve) {
      points.push_back({value, time.value});
      sizes.include(value);
      times.include(std::max(time.value, 1e-6));
    }
    return points;
  };
  for (const auto& [variant, curve] : sweep.curves)
    chart.addVariant(variant, pointsOf(curve), Line::Style::Solid);
  for (const auto& [variant, curve] : before.curves) {
    const auto points = pointsOf(curve);
    chart.marks.emplace_back(
        Line{points, {colourOfVariant(variant), kBaselineAlpha}, 1.5, Line::Style::Dashed});
    for (const auto point : points)
      chart.tips.push_back({point, point, variant + "\n" + phrase("baseline {}", formatTime(point.y))});
  }
  if (!before.curves.empty())
    chart.marks.emplace_back(Line{
        {}, {.alpha = kBaselineAlpha}, 1.5, Line::Style::Dashed, Line::Symbol::None, 0, phrase("baseline")});
  const Extent shown{times.low / 2, times.high * 2};
  const auto mark = [&](std::optional<double> size, double height, const std::string& text,
                        Label::Vertical side) {
    if (!size) return;
    chart.marks.emplace_back(Line{{{*size, shown.low}, {*size, shown.high}}, {}, 1, Line::Style::Dotted});
    chart.marks.emplace_back(Label{{*size, height}, text, side});
  };
  const Crossover crossover = crossoverOf(sweep);
  mark(crossover.value, shown.high, phrase("the GPU wins →"), Label::Vertical::Below);
  mark(crossover.withTransfers, shown.low, phrase("with transfers →"), Label::Vertical::Above);
  if (sizes.low > 0) {
    chart.x.scale = ChartAxis::Scale::Log;
    chart.x.range = Extent{sizes.low / 1.2, sizes.high * 1.2};
    chart.x.ticks = spacedValuesOf(sweep, sizes);
  }
  chart.y = ChartAxis::ofTime(shown, true);
  return chart;
}

}  // namespace ks
