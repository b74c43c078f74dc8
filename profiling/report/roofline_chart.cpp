#include "profiling/report/roofline_chart.h"

#include <utility>

#include "profiling/base/language.h"
#include "profiling/model/wording.h"

namespace ks {
namespace {

using Label = ChartModel::Label;
using Line = ChartModel::Line;

std::string flops(double perSecond) { return formatRate(perSecond, "FLOP/s"); }

// Also sets the axes, so that they hold both the roof and the cases.
void addRoof(ChartModel& chart, const Roofline& roofline, Extent intensities, Extent rates) {
  const double ridge = roofline.operationsPerSecond / roofline.bytesPerSecond;
  intensities.include(ridge);
  intensities = {intensities.low / 8, intensities.high * 8};
  rates.include(roofline.operationsPerSecond);
  rates.include(roofline.roofAt(intensities.low));
  ChartModel::Points roof;
  for (const double intensity : {intensities.low, ridge, intensities.high})
    roof.push_back({intensity, roofline.roofAt(intensity)});
  chart.marks.emplace_back(Line{roof, {}, 2});
  chart.marks.emplace_back(Label{roof[2], phrase("peak compute: {}", flops(roofline.operationsPerSecond)),
                                 Label::Vertical::Above, true});
  // No case lies above the roof, so the label goes there if the slope is long enough to leave it room.
  const std::string bandwidth = phrase("memory bandwidth: {}", formatRate(roofline.bytesPerSecond, "B/s"));
  chart.marks.emplace_back(
      ridge / intensities.low > intensities.high / ridge
          ? Label{{ridge / 2, roofline.roofAt(ridge / 2)}, bandwidth, Label::Vertical::Above, true}
          : Label{roof[0], bandwidth, Label::Vertical::Below});
  chart.x = {phrase("arithmetic intensity, FLOP/byte"), ChartModel::Axis::Scale::Log, intensities};
  chart.y = {"", ChartModel::Axis::Scale::Log, Extent{rates.low / 3, rates.high * 3}, flops};
}

}  // namespace

ChartModel rooflineChart(const Roofline& roofline, const CaseInRun& subject) {
  constexpr int kBaselineAlpha = 110;
  ChartModel chart{phrase("Roofline of {}", subject.run.manifest.nameOf(subject.row.device))};
  chart.qualifier = roofline.isMeasured ? phrase(", measured") : phrase(", for the textbook algorithm");
  Extent intensities;
  Extent rates;
  std::map<std::string, ChartModel::Points> byVariant;
  for (const auto& [row, intensity, rate, isMeasured] : roofline.points) {
    byVariant[row->variant].push_back({intensity, rate});
    intensities.include(intensity);
    rates.include(rate);
  }
  for (const auto& [variant, points] : byVariant) chart.addVariant(variant, points, Line::Style::None);
  std::string baselineLegend = phrase("baseline");
  for (const auto& [row, intensity, rate, isMeasured] : roofline.points) {
    const ChartModel::Point at{intensity, rate};
    const std::string name = row->op + " " + row->variant;
    if (const Series* time = subject.before(*row, *row->headline());
        time != nullptr && time->summary.median > 0) {
      const ChartModel::Point before{intensity,
                                     rate * row->headline()->summary.median / time->summary.median};
      rates.include(before.y);
      chart.marks.emplace_back(Line{.points = {at, before},
                                    .colour = {.alpha = kBaselineAlpha},
                                    .style = Line::Style::Dashed,
                                    .legend = std::exchange(baselineLegend, {})});
      chart.marks.emplace_back(Line{.points = {before},
                                    .colour = {colourOfVariant(row->variant), kBaselineAlpha},
                                    .symbol = Line::Symbol::Dot,
                                    .symbolSize = 9});
      chart.tips.push_back({before, before, name + "\n" + phrase("baseline {}", flops(before.y))});
    }
    chart.tips.push_back(
        {at, at,
         fmt::format("{}\n{}\n{}", name, describeProblem(*row, subject.run.specOf(*row)),
                     phrase("{} at {:.3g} FLOP/byte", flops(rate), intensity) +
                         (isMeasured ? phrase(", measured") : phrase(", for the textbook algorithm"))),
         subject.indexOf(*row)});
    if (row != &subject.row) continue;
    chart.marks.emplace_back(Line{.points = {at}, .symbol = Line::Symbol::Ring, .symbolSize = 21});
    chart.marks.emplace_back(Label{at, "   " + name});
  }
  addRoof(chart, roofline, intensities, rates);
  return chart;
}

}  // namespace ks
