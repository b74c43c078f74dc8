#include "ui/charts/roofline_tab.h"

#include <QPen>
#include <QVBoxLayout>

#include "profiling/analysis/answer.h"
#include "profiling/analysis/roofline.h"
#include "profiling/model/wording.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

QString flops(double perSecond) { return qt(formatRate(perSecond, "FLOP/s")); }

void drawRoof(Chart& chart, const Roofline& roofline, Extent intensities, Extent rates) {
  const double ridge = roofline.operationsPerSecond / roofline.bytesPerSecond;
  intensities.include(ridge);
  intensities = {intensities.low / 8, intensities.high * 8};
  rates.include(roofline.operationsPerSecond);
  rates.include(roofline.roofAt(intensities.low));
  QVector<QPointF> roof;
  for (const double intensity : {intensities.low, ridge, intensities.high})
    roof << QPointF(intensity, roofline.roofAt(intensity));
  chart.addLine(roof, QPen(chart.ink(), 2));
  chart.addText(roof[2], RooflineTab::tr("arithmetic: %1").arg(flops(roofline.operationsPerSecond)),
                Qt::AlignLeft | Qt::AlignTop);
  chart.addText(roof[0], RooflineTab::tr("memory: %1").arg(qt(formatRate(roofline.bytesPerSecond, "B/s"))),
                Qt::AlignRight | Qt::AlignBottom);
  chart.setLogAxis(QwtPlot::xBottom, intensities.low, intensities.high);
  chart.setLogAxis(QwtPlot::yLeft, rates.low / 3, rates.high * 3);
  chart.setLabels(QwtPlot::yLeft, flops);
}

}  // namespace

RooflineTab::RooflineTab()
    : sentence_(headingLabel()),
      method_(mutedLabel(
          tr("Operations are those of the textbook algorithm, and bytes its inputs and outputs, once, so all "
             "variants of a problem stand on one vertical line. Click a mark to select its row."),
          true)) {
  sentence_->setObjectName("roofline-sentence");
  sentence_->setWordWrap(true);
  connect(chart_, &Chart::rowChosen, this, &CaseView::caseChosen, Qt::QueuedConnection);
  chart_->setLow(true);
  auto* layout = new QVBoxLayout(this);
  layout->addWidget(chart_, 1);
  layout->addWidget(sentence_);
  layout->addWidget(method_);
}

void RooflineTab::present(const Selection& selection) {
  const Run& run = *selection.run;
  const Roofline roofline = Roofline::around(run, selection.row);
  sentence_->setText(qt(roofline.sentence));
  sentence_->setAlignment(roofline.points.empty() ? Qt::AlignCenter : Qt::AlignLeft);
  for (QWidget* part : std::array<QWidget*, 2>{chart_, method_}) part->setVisible(!roofline.points.empty());
  if (roofline.points.empty()) return;

  chart_->restart(tr("Roofline of %1").arg(qt(deviceName(run, selection.row))), tr("FLOP per byte"), {});
  Extent intensities;
  Extent rates;
  std::map<std::string, QVector<QPointF>> byVariant;
  for (const auto& [row, intensity, rate] : roofline.points) {
    byVariant[row->variant] << QPointF(intensity, rate);
    intensities.include(intensity);
    rates.include(rate);
  }
  for (const auto& [variant, points] : byVariant) chart_->addVariant(variant, points, false);
  QString ghostLegend = Chart::tr("baseline");
  for (const auto& [row, intensity, rate] : roofline.points) {
    const QPointF at(intensity, rate);
    const QString name = qt(row->op + " " + row->variant);
    const Case* before = selection.before(*row);
    if (const Series* time = before != nullptr ? before->series(row->headline()->mode) : nullptr;
        time != nullptr && time->summary.median > 0) {
      const QPointF ghost(intensity, rate * row->headline()->summary.median / time->summary.median);
      rates.include(ghost.y());
      chart_->addLine({at, ghost}, QPen(withAlpha(chart_->ink(), 110), 1, Qt::DashLine), 0,
                      std::exchange(ghostLegend, {}));
      chart_->addLine({ghost}, QPen(withAlpha(variantColour(row->variant), 110)), 9);
      chart_->addTip({ghost, QSizeF(0, 0)}, name + "\n" + Chart::tr("baseline %1").arg(flops(ghost.y())));
    }
    chart_->addTip({at, QSizeF(0, 0)},
                   QStringList{name, qt(describeProblem(*row, findSpec(run.specs, row->op))),
                               tr("%1 at %2 FLOP per byte").arg(flops(rate)).arg(intensity, 0, 'g', 3)}
                       .join('\n'),
                   selection.indexOf(*row));
    if (row != &selection.row) continue;
    chart_->addRing(at);
    chart_->addText(at, "   " + name);
  }
  drawRoof(*chart_, roofline, intensities, rates);
  chart_->replot();
}

}  // namespace ks::ui
