#include "ui/charts/bar_charts.h"

#include <QPen>
#include <cmath>

#include "profiling/model/wording.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

struct Bar {
  QString name;
  Summary summary;
  QColor colour;
  const Series* before = nullptr;
  int row = -1;
  bool hasSpread = true;
};

const Series* seriesBefore(const Selection& selection, const Case& row, const Series& series) {
  const Case* before = selection.before(row);
  return before != nullptr ? before->series(series.mode) : nullptr;
}

QString tipOf(const Bar& bar) {
  const Summary& summary = bar.summary;
  QStringList lines{bar.name, Chart::tr("median %1").arg(qt(formatTime(summary.median)))};
  if (summary.count > 2)
    lines << Chart::tr("quartiles %1 to %2, of %3 samples")
                 .arg(qt(formatTime(summary.lowerQuartile)), qt(formatTime(summary.upperQuartile)))
                 .arg(summary.count);
  if (bar.before != nullptr) lines << Chart::tr("baseline %1").arg(qt(formatSpread(bar.before->summary)));
  return lines.join('\n');
}

void drawBars(Chart& chart, const QString& title, const std::vector<Bar>& bars, bool narrow) {
  chart.setVisible(!bars.empty());
  if (bars.empty()) return;
  Extent times;
  for (const Bar& bar : bars) {
    times.include(std::max(bar.summary.lowerQuartile, 1e-6));
    times.include(bar.summary.upperQuartile);
    if (bar.before != nullptr) times.include(std::max(bar.before->summary.median, 1e-6));
  }
  const bool logarithmic = times.isWide();
  const bool hasGhosts = std::ranges::any_of(bars, &Bar::before);
  const QString scaled = logarithmic ? Chart::tr("%1, on a log scale").arg(title) : title;
  chart.restart(hasGhosts ? Chart::tr("%1; dashed: the baseline").arg(scaled) : scaled, {}, {});
  const double start = logarithmic ? std::pow(10, std::floor(std::log10(times.low / 1.5))) : 0;
  // The space on the right is for the longest bar's label.
  const double labelShare = narrow ? 0.7 : 0.22;
  chart.setTimeAxis(QwtPlot::xBottom, start,
                    times.high * (logarithmic ? std::pow(times.high / start, labelShare) : 1 + labelShare),
                    logarithmic);
  if (narrow) chart.setAxisMaxMajor(QwtPlot::xBottom, 4);

  QStringList names;
  const QPen whisker(chart.ink(), 1.4);
  for (const Bar& bar : bars) {
    const Summary& summary = bar.summary;
    const auto y = static_cast<double>(names.size());
    const auto reaching = [&](double time, double half) {
      return QRectF(QPointF(start, y - half), QPointF(time, y + half));
    };
    names << bar.name;
    const double before = bar.before != nullptr ? bar.before->summary.median : start;
    if (bar.before != nullptr) chart.addGhost(reaching(before, 0.42), bar.colour);
    chart.addBox(reaching(summary.median, hasGhosts ? 0.25 : 0.36), bar.colour);
    chart.addTip(reaching(std::max(summary.upperQuartile, before), 0.36), tipOf(bar), bar.row);
    if (summary.count > 2) {
      chart.addLine({{summary.lowerQuartile, y}, {summary.upperQuartile, y}}, whisker);
      for (const double x : {summary.lowerQuartile, summary.upperQuartile})
        chart.addLine({{x, y - 0.18}, {x, y + 0.18}}, whisker);
    }
    chart.addText({std::max(summary.upperQuartile, before), y},
                  qt(bar.hasSpread ? formatSpread(summary) : formatTime(summary.median)));
  }
  chart.setRows(names);
}

}  // namespace

QColor colourOf(const Case& row, const Series* series) {
  const QColor colour = variantColour(row.variant);
  return series == row.headline() ? colour
                                  : QColor::fromHslF(colour.hslHueF(), colour.hslSaturationF() * 0.6F, 0.72F);
}

// Of a long list, those round the case.
void drawVariants(Chart& chart, const Selection& selection, bool narrow) {
  constexpr std::ptrdiff_t kMaxBars = 12;
  const Case& row = selection.row;
  std::vector<Bar> bars;
  std::ptrdiff_t selected = 0;
  for (const auto& other : selection.run->cases) {
    const Series* series = other.headline();
    if (&other == &row) selected = std::ssize(bars);
    if (other.group != row.group || series == nullptr) continue;
    Bar& bar = bars.emplace_back(Bar{qt(other.variant + ", " + describeMode(series->mode)), series->summary,
                                     colourOf(other, series), seriesBefore(selection, other, *series),
                                     selection.indexOf(other)});
    if (!other.isImported()) continue;
    bar.name = qt(other.variant);
    bar.colour = variantColour(&other == &row ? "cuda-basic" : "reference");
  }
  if (std::ssize(bars) > kMaxBars) {
    const auto first =
        bars.begin() + std::clamp<std::ptrdiff_t>(selected - kMaxBars / 2, 0, std::ssize(bars) - kMaxBars);
    bars = std::vector(first, first + kMaxBars);
  }
  drawBars(chart, Chart::tr("Median and quartiles"), bars, narrow);
}

void drawModes(Chart& chart, const Selection& selection) {
  const Case& row = selection.row;
  std::vector<Bar> bars;
  for (const Series* series :
       {row.headline(), row.warm(), row.series(mode::kGraph), row.series(mode::kHost)}) {
    if (series != nullptr && row.warm() != nullptr)
      bars.push_back({qt(describeMode(series->mode)), series->summary, colourOf(row, series),
                      seriesBefore(selection, row, *series)});
  }
  for (const auto& [name, ms] : {std::pair(QString("CUPTI"), row.cuptiMs()),
                                 std::pair(Chart::tr("empty kernel"), row.emptyKernelMs)}) {
    if (ms && !bars.empty())
      bars.push_back({name, Series::of({}, {*ms}).summary, Qt::lightGray, nullptr, -1, false});
  }
  drawBars(chart, Chart::tr("%1, by mode").arg(qt(row.variant)), bars, true);
}

void drawStages(Chart& chart, const Selection& selection) {
  const Case& row = selection.row;
  const Case* reference = row.isReference() ? nullptr : sibling(selection.run->cases, row, kReference);
  std::vector<Bar> bars;
  for (const Stage& own : row.stages) {
    for (const Case* side : {reference, &row}) {
      if (side == nullptr) continue;
      const auto found = std::ranges::find(side->stages, own.name, &Stage::name);
      if (found == side->stages.end()) continue;
      const Stage& stage = *found;
      bars.push_back(
          {qt(stage.name + ", " + side->variant), stage.time.summary, variantColour(side->variant)});
    }
  }
  const bool isPlan = !row.stages.empty() && row.stages[0].name == "plan";
  drawBars(chart, isPlan ? Chart::tr("Its plan, made once") : Chart::tr("Each stage alone"), bars, true);
}

}  // namespace ks::ui
