#include "ui/views/timing_tab.h"

#include <QGridLayout>
#include <QPen>
#include <algorithm>
#include <cmath>
#include <limits>

#include "profiling/run/wording.h"
#include "ui/models/text.h"
#include "ui/views/style.h"

namespace ks::ui {
namespace {

struct Extent {
  double low = std::numeric_limits<double>::infinity();
  double high = 0;

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  Extent padded(double share) const {
    const double margin = std::max(high - low, high / 100) * share;
    return {std::max(low - margin, 0.0), high + margin};
  }
};

// The headline and, on a GPU, the warm time.
std::vector<const Series*> shownSeries(const Case& row) {
  std::vector<const Series*> series{row.headline(), row.warm()};
  std::erase(series, nullptr);
  return series;
}

QColor colourOf(const Case& row, const Series* series) {
  const QColor colour = variantColour(row.variant);
  return series == row.headline() ? colour.darker(112)
                                  : QColor::fromHslF(colour.hslHueF(), colour.hslSaturationF() * 0.6F, 0.72F);
}

std::optional<double> numericParam(const Case& row, const std::string& name) {
  const auto found = row.params.find(name);
  if (found == row.params.end()) return std::nullopt;
  if (const auto* integer = std::get_if<std::int64_t>(&found->second)) return static_cast<double>(*integer);
  if (const auto* real = std::get_if<double>(&found->second)) return *real;
  return std::nullopt;
}

// The timed cases whose problem differs from the row's in nothing but one parameter.
std::vector<const Case*> sweptOver(const Run& run, const Case& row, const std::string& name) {
  std::vector<const Case*> cases;
  for (const auto& other : run.cases) {
    if (other.op != row.op || other.workload != row.workload || other.headline() == nullptr ||
        numericParam(other, name).value_or(0) <= 0)
      continue;
    Params params = other.params;
    params[name] = row.params.at(name);
    if (params == row.params) cases.push_back(&other);
  }
  return cases;
}

}  // namespace

TimingTab::TimingTab() : note_(mutedLabel({}, true)) {
  auto* grid = new QGridLayout(this);
  grid->addWidget(bars_, 0, 0, 1, 2);
  grid->addWidget(distribution_, 1, 0);
  grid->addWidget(trend_, 1, 1);
  grid->addWidget(note_, 2, 0, 1, 2);
  for (const int i : {0, 1}) {
    grid->setRowStretch(i, 1);
    grid->setColumnStretch(i, 1);
  }
}

void TimingTab::present(const Run& run, const Case& row) {
  drawBars(run, row);
  const bool timed = row.headline() != nullptr;
  distribution_->setVisible(timed);
  trend_->setVisible(timed);
  if (timed) {
    drawDistribution(row);
    if (!drawScaling(run, row)) drawSequence(row);
  }
  for (auto* chart : {bars_, distribution_, trend_}) chart->replot();

  QString note = row.device == "cpu"
                     ? tr("Timed on the CPU's steady clock.")
                     : tr("Timed with CUDA events; L2 is overwritten before each cold sample.");
  if (row.firstCallMs) note += " " + tr("The first call took %1.").arg(qt(formatTime(*row.firstCallMs)));
  if (!row.timingNote.empty()) note += " " + tr("Note: %1.").arg(qt(row.timingNote));
  note_->setText(timed ? note
                       : tr("%1 was not timed: only a right answer gets a time.").arg(qt(row.variant)));
}

void TimingTab::drawBars(const Run& run, const Case& row) {
  std::vector<std::pair<const Case*, const Series*>> bars;
  Extent times;
  for (const auto& other : run.cases) {
    if (other.group != row.group) continue;
    for (const Series* series : shownSeries(other)) {
      bars.emplace_back(&other, series);
      times.include(std::max(series->summary.lowerQuartile, 1e-6));
      times.include(series->summary.upperQuartile);
    }
  }
  bars_->setVisible(!bars.empty());
  if (bars.empty()) return;
  const bool logarithmic = times.high > 20 * times.low;
  bars_->restart(logarithmic ? tr("Median and quartiles, on a log scale") : tr("Median and quartiles"), {},
                 {});
  const double start = logarithmic ? std::pow(10, std::floor(std::log10(times.low / 1.5))) : 0;
  // The space on the right is for the longest bar's label.
  bars_->setTimeAxis(QwtPlot::xBottom, start,
                     logarithmic ? times.high * std::pow(times.high / start, 0.22) : times.high * 1.22,
                     logarithmic);

  QStringList names;
  const QPen whisker(palette().color(QPalette::Text), 1.4);
  for (const auto& [other, series] : bars) {
    const auto y = static_cast<double>(names.size());
    const Summary& summary = series->summary;
    names << qt(other->variant + ", " + describeMode(series->mode));
    bars_->addBox({QPointF(start, y - 0.36), QPointF(summary.median, y + 0.36)}, colourOf(*other, series));
    if (summary.count > 2) {
      bars_->addLine({{summary.lowerQuartile, y}, {summary.upperQuartile, y}}, whisker);
      for (const double x : {summary.lowerQuartile, summary.upperQuartile})
        bars_->addLine({{x, y - 0.18}, {x, y + 0.18}}, whisker);
    }
    bars_->addText({summary.upperQuartile, y}, qt(formatSpread(summary)));
  }
  bars_->setRows(names);
}

void TimingTab::drawDistribution(const Case& row) {
  constexpr int kBins = 40;
  distribution_->restart(tr("Distribution of %1's samples").arg(qt(row.variant)), {}, tr("samples"));
  Extent times;
  for (const Series* series : shownSeries(row)) {
    for (const double sample : series->samplesMs) times.include(sample);
  }
  times = times.padded(0.06);
  const double width = std::max(times.high - times.low, 1e-9) / kBins;
  int tallest = 1;
  for (const Series* series : shownSeries(row)) {
    std::map<int, int> counts;
    for (const double sample : series->samplesMs)
      tallest = std::max(tallest, ++counts[static_cast<int>((sample - times.low) / width)]);
    QColor colour = colourOf(row, series);
    colour.setAlpha(215);
    QString legend = tr("%1, n = %2").arg(qt(describeMode(series->mode))).arg(series->samplesMs.size());
    for (const auto& [bin, count] : counts) {
      distribution_->addBox(QRectF(times.low + bin * width, 0, 0.92 * width, count), colour,
                            std::exchange(legend, {}));
    }
  }
  distribution_->setTimeAxis(QwtPlot::xBottom, times.low, times.high, false);
  distribution_->setAxisScale(QwtPlot::yLeft, 0, tallest * 1.1, tallest < 5 ? 1 : 0);
}

bool TimingTab::drawScaling(const Run& run, const Case& row) {
  for (const auto& [name, value] : row.params) {
    std::map<std::string, QVector<QPointF>> curves;
    Extent sizes;
    Extent times;
    for (const Case* other : sweptOver(run, row, name)) {
      const QPointF point(numericParam(*other, name).value_or(0), other->headline()->summary.median);
      curves[other->variant] << point;
      sizes.include(point.x());
      times.include(point.y());
    }
    if (!(sizes.high > sizes.low)) continue;
    trend_->restart(tr("Time against %1").arg(qt(name)), {}, {});
    for (auto& [variant, points] : curves) {
      std::ranges::sort(points, {}, &QPointF::x);
      trend_->addLine(points, QPen(variantColour(variant), 2), 7, qt(variant));
    }
    trend_->setLogAxis(QwtPlot::xBottom, sizes.low / 1.2, sizes.high * 1.2);
    trend_->setTimeAxis(QwtPlot::yLeft, times.low / 2, times.high * 2, true);
    return true;
  }
  return false;
}

void TimingTab::drawSequence(const Case& row) {
  trend_->restart(tr("Samples in the order taken"), {}, {});
  Extent times;
  double most = 0;
  for (const Series* series : shownSeries(row)) {
    QVector<QPointF> points;
    for (const double sample : series->samplesMs) {
      points << QPointF(static_cast<double>(points.size() + 1), sample);
      times.include(sample);
    }
    most = std::max(most, static_cast<double>(points.size()));
    trend_->addLine(points, QPen(colourOf(row, series), 1), 5, qt(describeMode(series->mode)));
  }
  times = times.padded(0.15);
  trend_->setAxisScale(QwtPlot::xBottom, 0, most + 1, most < 5 ? 1 : 0);
  trend_->setTimeAxis(QwtPlot::yLeft, times.low, times.high, false);
}

}  // namespace ks::ui
