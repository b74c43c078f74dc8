#include "ui/charts/sample_charts.h"

#include <QPen>
#include <cmath>

#include "profiling/model/wording.h"
#include "ui/charts/bar_charts.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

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

}  // namespace

void drawDistribution(Chart& chart, const Selection& selection) {
  constexpr double kBins = 40;
  const Case& row = selection.row;
  chart.restart(Chart::tr("Distribution of %1's samples").arg(qt(row.variant)), {}, Chart::tr("samples"));
  auto all = shownSeries(row);
  const Series* ghost =
      selection.before(row) != nullptr ? selection.before(row)->series(row.headline()->mode) : nullptr;
  if (ghost != nullptr) all.insert(all.begin(), ghost);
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
  int tallest = 1;
  for (const Series* series : all) {
    std::map<int, int> counts;
    for (const double sample : series->samplesMs) tallest = std::max(tallest, ++counts[binOf(sample)]);
    const QString name = series == ghost ? Chart::tr("baseline") : qt(describeMode(series->mode));
    QString legend = QString("%1, n = %2").arg(name).arg(series->samplesMs.size());
    for (const auto& [bin, count] : counts) {
      const QRectF box(QPointF(edgeOf(bin), 0), QPointF(edgeOf(bin + 0.92), count));
      if (series == ghost) {
        chart.addGhost(box, variantColour(row.variant), std::exchange(legend, {}));
      } else {
        chart.addBox(box, withAlpha(colourOf(row, series), 225), std::exchange(legend, {}));
      }
      chart.addTip(box, Chart::tr("%1: %2 from %3 to %4")
                            .arg(name)
                            .arg(count)
                            .arg(qt(formatTime(edgeOf(bin))), qt(formatTime(edgeOf(bin + 1)))));
    }
  }
  chart.setTimeAxis(QwtPlot::xBottom, times.low, times.high, logarithmic);
  chart.setAxisMaxMajor(QwtPlot::xBottom, 4);
  chart.setAxisScale(QwtPlot::yLeft, 0, tallest * 1.1, tallest < 5 ? 1 : 0);
}

void drawSequence(Chart& chart, const Case& row) {
  chart.restart(Chart::tr("Samples in the order taken"), {}, {});
  double most = 0;
  for (const Series* series : shownSeries(row)) {
    QVector<QPointF> points;
    for (const double sample : series->samplesMs)
      points << QPointF(static_cast<double>(points.size() + 1), sample);
    most = std::max(most, static_cast<double>(points.size()));
    chart.addLine(points, QPen(colourOf(row, series), 1), points.size() > 100 ? 3 : 5,
                  qt(describeMode(series->mode)));
  }
  const Extent times = extentOf(shownSeries(row));
  chart.setAxisScale(QwtPlot::xBottom, 0, most + 1, most < 5 ? 1 : 0);
  chart.setLabels(QwtPlot::xBottom,
                  [](double number) { return number > 0 ? QString("#%1").arg(number) : QString(); });
  chart.setTimeAxis(QwtPlot::yLeft, times.padded(0.15).low, times.padded(0.15).high, times.isWide());
}

void drawSweep(Chart& chart, const Sweep& sweep, const Sweep& before) {
  QStringList axis{qt(sweep.parameter)};
  for (const auto& line : describeFollowers(sweep)) axis << qt(line);
  chart.restart(Chart::tr("Time against %1").arg(qt(sweep.parameter)), axis.join('\n'), {});
  Extent sizes;
  Extent times;
  const auto pointsOf = [&](const Sweep::Curve& curve) {
    QVector<QPointF> points;
    for (const auto& [value, time] : curve) {
      points << QPointF(value, time.value);
      sizes.include(value);
      times.include(std::max(time.value, 1e-6));
    }
    return points;
  };
  for (const auto& [variant, curve] : sweep.curves) chart.addVariant(variant, pointsOf(curve), true);
  for (const auto& [variant, curve] : before.curves) {
    const auto points = pointsOf(curve);
    chart.addLine(points, QPen(withAlpha(variantColour(variant), 150), 1.5, Qt::DashLine));
    for (const QPointF point : points)
      chart.addTip({point, QSizeF(0, 0)},
                   qt(variant) + "\n" + Chart::tr("baseline %1").arg(qt(formatTime(point.y()))));
  }
  if (!before.curves.empty())
    chart.addLine({}, QPen(withAlpha(chart.ink(), 150), 1.5, Qt::DashLine), 0, Chart::tr("baseline"));
  const auto mark = [&](std::optional<double> size, double height, const QString& text, Qt::Alignment side) {
    if (!size) return;
    chart.addLine({{*size, times.low / 2}, {*size, times.high * 2}}, QPen(chart.ink(), 1, Qt::DotLine));
    chart.addText({*size, height}, text, Qt::AlignRight | side);
  };
  const Crossover crossover = crossoverOf(sweep);
  mark(crossover.value, times.high * 2, Chart::tr("the GPU wins →"), Qt::AlignBottom);
  mark(crossover.withTransfers, times.low / 2, Chart::tr("with transfers →"), Qt::AlignTop);
  if (sizes.low > 0) chart.setLogAxis(QwtPlot::xBottom, sizes.low / 1.2, sizes.high * 1.2);
  chart.setLabels(QwtPlot::xBottom, [](double value) {
    return std::abs(value) >= 100 && std::abs(value) < 1e15 ? qt(formatCount(std::llround(value)))
                                                            : QString::number(value);
  });
  chart.setTimeAxis(QwtPlot::yLeft, times.low / 2, times.high * 2, true);
}

}  // namespace ks::ui
