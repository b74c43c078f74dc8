#include "profiling/report/map_charts.h"

#include <algorithm>
#include <cmath>

#include "profiling/base/language.h"

namespace ks {
namespace {

using ChartAxis = ChartModel::Axis;
using Line = ChartModel::Line;
using Points = ChartModel::Points;

// The reference lies wider underneath, so that it shows where the two agree.
template <class PointsOf>
void addBoth(ChartModel& chart, const std::string& variant, PointsOf pointsOf) {
  const auto add = [&](const std::string& name, bool ofKernel, double width) {
    chart.marks.emplace_back(Line{
        .points = pointsOf(ofKernel), .colour = {colourOfVariant(name)}, .width = width, .legend = name});
  };
  add(std::string(kReference), false, variant == kReference ? 1.5 : 4);
  if (variant != kReference) add(variant, true, 1.5);
}

void addDashed(ChartModel& chart, Points points, const std::string& legend) {
  chart.marks.emplace_back(
      Line{.points = std::move(points), .width = 1.2, .style = Line::Style::Dashed, .legend = legend});
}

ChartAxis indexAxis(std::string title, std::int64_t count) {
  return {.title = std::move(title),
          .range = Extent{0, static_cast<double>(std::max<std::int64_t>(count - 1, 1))}};
}

ChartAxis asinhAxis(std::string title, double reach) {
  ChartAxis axis{.title = std::move(title),
                 .scale = ChartAxis::Scale::Asinh,
                 .range = Extent{-reach, reach},
                 .ticks = {0}};
  const int decades = static_cast<int>(std::log10(reach)) + 1;
  const int step = (decades + 1) / 2;
  for (int decade = (decades - 1) % step; decade < decades; decade += step)
    axis.ticks.insert(axis.ticks.end(), {-std::pow(10, decade), std::pow(10, decade)});
  return axis;
}

}  // namespace

ChartModel matchingCurveChart(const MapSet& set, double x, double y, const std::string& variant) {
  const auto scores = set.curveAt(x, y, true);
  ChartModel chart{phrase("Matching curve of ({}, {})", std::lround(x), std::lround(y)),
                   indexAxis(phrase("disparity, px"), std::ssize(scores)),
                   {phrase("score")}};
  addBoth(chart, variant, [&](bool ofKernel) {
    Points points;
    for (const double score : set.curveAt(x, y, ofKernel))
      points.push_back({static_cast<double>(points.size()), score});
    return points;
  });
  if (const double truth = set.groundTruthAt(x, y); std::isfinite(truth)) {
    const auto [low, high] = std::ranges::minmax(scores);
    addDashed(chart, {{truth, low}, {truth, high}}, phrase("ground truth"));
  }
  return chart;
}

ChartModel errorsByInputChart(const MapSet& set, const std::string& variant) {
  using Bin = MapAnnotations::ErrorBin;
  double reach = 1;
  double high = 1e-30;
  // Errors far under the largest tolerance are of no account, and are drawn at the chart's bottom.
  constexpr double kRange = 1e-7;
  const auto widen = [](double& largest, double value) {
    if (std::isfinite(value)) largest = std::max(largest, value);
  };
  for (const bool ofKernel : {false, true}) {
    for (const Bin& bin : set.annotations(ofKernel).errorsByInput) {
      widen(reach, bin.input);
      widen(high, bin.maxError);
      widen(high, bin.maxTolerance);
    }
  }
  high = std::pow(10, std::ceil(std::log10(high)));
  const auto lineOf = [&](bool ofKernel, float Bin::* field) {
    Points points;
    for (const Bin& bin : set.annotations(ofKernel).errorsByInput) {
      if (const double value = bin.*field; !std::isnan(value))
        points.push_back({bin.input, std::clamp(value, high * kRange, high)});
    }
    return points;
  };
  ChartModel chart{phrase("Largest error, by input"),
                   asinhAxis(phrase("x + bias"), reach),
                   {.scale = ChartAxis::Scale::Log, .range = Extent{high * kRange, high}, .maxTicks = 4}};
  addBoth(chart, variant, [&](bool ofKernel) { return lineOf(ofKernel, &Bin::maxError); });
  addDashed(chart, lineOf(true, &Bin::maxTolerance), phrase("tolerance"));
  return chart;
}

ChartModel rowChart(const StoredMap& map, std::int64_t layer, std::int64_t row, const std::string& variant) {
  ChartModel chart{phrase("Along row {}", row * map.stride), indexAxis(phrase("column"), map.width)};
  addBoth(chart, variant, [&](bool ofKernel) {
    const Array& values = ofKernel ? map.kernel : map.reference;
    Points points;
    for (std::int64_t x = 0; x < values.dim(2); ++x) {
      const float value = values.values<float>()[(((layer * values.dim(1)) + row) * values.dim(2)) + x];
      if (std::isfinite(value)) points.push_back({static_cast<double>(x * map.stride), value});
    }
    return points;
  });
  return chart;
}

}  // namespace ks
