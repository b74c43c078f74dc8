#include "ui/views/timing_tab.h"

#include <QBoxLayout>
#include <QPen>
#include <algorithm>
#include <cmath>
#include <limits>

#include "profiling/run/evidence.h"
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

struct Bar {
  QString name;
  Summary summary;
  QColor colour;
  bool hasSpread = true;
};

void drawBars(Chart* chart, const QString& title, const std::vector<Bar>& bars, bool narrow) {
  chart->setVisible(!bars.empty());
  if (bars.empty()) return;
  Extent times;
  for (const Bar& bar : bars) {
    times.include(std::max(bar.summary.lowerQuartile, 1e-6));
    times.include(bar.summary.upperQuartile);
  }
  const bool logarithmic = times.high > 20 * times.low;
  chart->restart(logarithmic ? TimingTab::tr("%1, on a log scale").arg(title) : title, {}, {});
  const double start = logarithmic ? std::pow(10, std::floor(std::log10(times.low / 1.5))) : 0;
  // The space on the right is for the longest bar's label.
  const double labelShare = narrow ? 0.6 : 0.22;
  chart->setTimeAxis(QwtPlot::xBottom, start,
                     times.high * (logarithmic ? std::pow(times.high / start, labelShare) : 1 + labelShare),
                     logarithmic);

  if (narrow) chart->setAxisMaxMajor(QwtPlot::xBottom, 4);

  QStringList names;
  const QPen whisker(chart->palette().color(QPalette::Text), 1.4);
  for (const auto& [name, summary, colour, hasSpread] : bars) {
    const auto y = static_cast<double>(names.size());
    names << name;
    chart->addBox({QPointF(start, y - 0.36), QPointF(summary.median, y + 0.36)}, colour);
    if (summary.count > 2) {
      chart->addLine({{summary.lowerQuartile, y}, {summary.upperQuartile, y}}, whisker);
      for (const double x : {summary.lowerQuartile, summary.upperQuartile})
        chart->addLine({{x, y - 0.18}, {x, y + 0.18}}, whisker);
    }
    chart->addText({summary.upperQuartile, y},
                   qt(hasSpread ? formatSpread(summary) : formatTime(summary.median)));
  }
  chart->setRows(names);
}

// Of a long list, those round the row.
std::vector<Bar> variantBars(const Run& run, const Case& row) {
  constexpr std::ptrdiff_t kMostBars = 12;
  std::vector<Bar> bars;
  std::ptrdiff_t selected = 0;
  for (const auto& other : run.cases) {
    const Series* series = other.headline();
    if (&other == &row) selected = std::ssize(bars);
    if (other.group != row.group || series == nullptr) continue;
    bars.push_back(
        {qt(other.variant + ", " + describeMode(series->mode)), series->summary, colourOf(other, series)});
    if (other.isImported())
      bars.back() = {qt(other.variant), series->summary,
                     variantColour(&other == &row ? "cuda-basic" : "reference")};
  }
  if (std::ssize(bars) <= kMostBars) return bars;
  const auto first =
      bars.begin() + std::clamp<std::ptrdiff_t>(selected - kMostBars / 2, 0, std::ssize(bars) - kMostBars);
  return {first, first + kMostBars};
}

std::vector<Bar> modeBars(const Case& row) {
  std::vector<Bar> bars;
  if (row.warm() == nullptr) return bars;
  for (const Series* series :
       {row.headline(), row.warm(), row.series(mode::kGraph), row.series(mode::kHost)}) {
    if (series != nullptr)
      bars.push_back({qt(describeMode(series->mode)), series->summary, colourOf(row, series)});
  }
  for (const auto& [name, ms] : {std::pair(TimingTab::tr("CUPTI"), row.cuptiMs()),
                                 std::pair(TimingTab::tr("empty kernel"), row.emptyKernelMs)}) {
    if (ms) bars.push_back({name, Series::of({}, {*ms}).summary, Qt::lightGray, false});
  }
  return bars;
}

// Each of the row's stages, under the reference's.
std::vector<Bar> stageBars(const Run& run, const Case& row) {
  const Case* reference = row.isReference() ? nullptr : sibling(run.cases, row, kReference);
  std::vector<Bar> bars;
  for (std::size_t i = 0; i < row.stages.size(); ++i) {
    for (const Case* side : {reference, &row}) {
      if (side == nullptr || i >= side->stages.size()) continue;
      const Stage& stage = side->stages[i];
      bars.push_back({qt(stage.name + ", " + side->variant), stage.time.summary,
                      variantColour(side->variant).darker(112)});
    }
  }
  return bars;
}

}  // namespace

TimingTab::TimingTab() : note_(mutedLabel({}, true)) {
  axis_->setObjectName("timing-axis");
  axis_->setAccessibleName(tr("Parameter to chart the time against"));
  axis_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  connect(axis_, &QComboBox::activated, this, &TimingTab::drawSweep);
  auto* layout = new QVBoxLayout(this);
  for (const auto& inRow : {std::pair(bars_, modes_), std::pair(distribution_, trend_)}) {
    auto* charts = new QHBoxLayout;
    if (inRow.first == distribution_) charts->addWidget(stages_, 3);
    charts->addWidget(inRow.first, 2);
    charts->addWidget(inRow.second, 2);
    layout->addLayout(charts, 1);
  }
  note_->setObjectName("timing-note");
  auto* footer = new QHBoxLayout;
  footer->addWidget(note_, 1);
  footer->addWidget(axis_);
  layout->addLayout(footer);
}

void TimingTab::present(const Run& run, const Case& row) {
  const bool staged = !row.stages.empty();
  drawBars(bars_, tr("Median and quartiles"), variantBars(run, row), row.warm() != nullptr);
  drawBars(modes_, tr("%1, by mode").arg(qt(row.variant)), modeBars(row), true);
  drawBars(stages_,
           staged && row.stages[0].name == "plan" ? tr("Its plan, made once") : tr("Each stage alone"),
           stageBars(run, row), true);
  const bool timed = row.headline() != nullptr;
  const bool sampled = timed && !row.headline()->samplesMs.empty();
  distribution_->setVisible(sampled);
  trend_->setVisible(sampled);
  static_cast<QBoxLayout*>(layout())->setStretch(1, sampled ? 1 : 0);
  sweeps_ = timed ? sweepsThrough(run, row) : std::vector<Sweep>();
  const QString chosen = axis_->currentText();
  axis_->clear();
  for (const auto& sweep : sweeps_) axis_->addItem(tr("Time against %1").arg(qt(sweep.parameter)));
  axis_->setCurrentText(chosen);
  axis_->setVisible(sweeps_.size() > 1);
  if (sampled) drawDistribution(row);
  if (!sweeps_.empty()) {
    drawSweep();
  } else if (sampled) {
    drawSequence(row);
  }
  for (auto* chart : {bars_, modes_, stages_, distribution_, trend_}) chart->replot();

  QString note = row.device == "cpu"
                     ? tr("Timed on the CPU's steady clock.")
                     : tr("Timed with CUDA events; L2 is overwritten before each cold sample.") + " " +
                           qt(explainModes(row));
  if (row.isImported()) note = tr("As reported by %1.").arg(qt(run.fact("/imported_from")));
  if (row.firstCallMs) note += " " + tr("The first call took %1.").arg(qt(formatTime(*row.firstCallMs)));
  if (!row.stages.empty() && row.device != "cpu") note += " " + tr("Stages are timed warm.");
  if (!row.timingNote.empty()) note += " " + tr("Note: %1.").arg(qt(row.timingNote));
  const QString untimed = isRight(row.judgement.verdict)
                              ? tr("%1 has no time yet: variants are timed together, once all are checked.")
                              : tr("%1 was not timed: only a right answer gets a time.");
  note_->setText(timed ? note : untimed.arg(qt(row.variant)));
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

void TimingTab::drawSweep() {
  const Sweep& sweep = sweeps_.at(axis_->currentIndex());
  trend_->restart(axis_->currentText(), {}, {});
  Extent sizes;
  Extent times;
  for (const auto& [variant, curve] : sweep.curves) {
    QVector<QPointF> points;
    for (const auto& [value, milliseconds] : curve) {
      points << QPointF(value, milliseconds);
      sizes.include(value);
      times.include(milliseconds);
    }
    trend_->addLine(points, QPen(variantColour(variant), 2), 7, qt(variant));
  }
  if (sizes.low > 0) trend_->setLogAxis(QwtPlot::xBottom, sizes.low / 1.2, sizes.high * 1.2);
  trend_->setTimeAxis(QwtPlot::yLeft, times.low / 2, times.high * 2, true);
  trend_->replot();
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
