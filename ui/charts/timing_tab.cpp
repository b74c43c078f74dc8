#include "ui/charts/timing_tab.h"

#include <QPushButton>
#include <algorithm>

#include "profiling/analysis/evidence.h"
#include "profiling/model/wording.h"
#include "ui/charts/bar_charts.h"
#include "ui/charts/sample_charts.h"
#include "ui/models/text.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/saver.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

QString noteOn(const Run& run, const Case& row) {
  if (row.headline() == nullptr)
    return (isRight(row.judgement.verdict)
                ? TimingTab::tr("%1 has no time yet: variants are timed together, once all are checked.")
                : TimingTab::tr("%1 was not timed: only a right answer gets a time."))
        .arg(qt(row.variant));
  QString note = row.device == "cpu"
                     ? TimingTab::tr("Timed on the CPU's steady clock.")
                     : TimingTab::tr("Timed with CUDA events; L2 is overwritten before each cold sample.") +
                           " " + qt(explainModes(row));
  if (row.isImported()) note = TimingTab::tr("As reported by %1.").arg(qt(run.fact("/imported_from")));
  if (row.firstCallMs)
    note += " " + TimingTab::tr("The first call took %1.").arg(qt(formatTime(*row.firstCallMs)));
  if (!row.stages.empty() && row.device != "cpu") note += " " + TimingTab::tr("Stages are timed warm.");
  if (!row.timingNote.empty()) note += " " + TimingTab::tr("Note: %1.").arg(qt(row.timingNote));
  return note;
}

}  // namespace

TimingTab::TimingTab() : crossover_(headingLabel()), note_(mutedLabel({}, true)) {
  axis_->setObjectName("timing-axis");
  axis_->setAccessibleName(tr("Parameter to chart the time against"));
  axis_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  connect(axis_, &QComboBox::activated, this, &TimingTab::showSweep);
  // Queued, since the chart is drawn anew for that row.
  connect(bars_, &Chart::rowChosen, this, &CaseView::caseChosen, Qt::QueuedConnection);
  auto* save = new QPushButton(icon("picture"), tr("Save the charts…"));
  save->setObjectName("timing-save");
  connect(save, &QPushButton::clicked, this, [this] { Saver::of(this).savePicture(this); });
  crossover_->setObjectName("timing-crossover");
  crossover_->setWordWrap(true);
  note_->setObjectName("timing-note");
  for (auto* chart : {bars_, modes_, stages_, distribution_, trend_}) chart->setParent(this);
  auto* footer = new QHBoxLayout;
  footer->addWidget(note_, 1);
  footer->addWidget(axis_);
  footer->addWidget(save);
  auto* layout = new QVBoxLayout(this);
  layout->addLayout(grid_, 1);
  layout->addWidget(crossover_);
  layout->addLayout(footer);
}

// Two rows. A sweep is what was asked for, and takes the whole of the right half.
void TimingTab::arrange() {
  constexpr int kColumns = 12;
  for (auto* chart : {bars_, modes_, stages_, distribution_, trend_}) grid_->removeWidget(chart);
  const bool swept = !sweeps_.empty();
  std::array<QList<Chart*>, 2> rows{{{bars_, modes_}, {stages_, distribution_, trend_}}};
  if (swept) {
    Chart* second = !stages_->isHidden() ? stages_ : (modes_->isHidden() ? distribution_ : modes_);
    for (auto* chart : {modes_, distribution_}) chart->setVisible(chart == second && !chart->isHidden());
    rows = {{{bars_}, {second}}};
    grid_->addWidget(trend_, 0, kColumns / 2, 2, kColumns / 2);
  }
  for (int row = 0; row < 2; ++row) {
    QList<Chart*>& charts = rows.at(row);
    charts.removeIf([](const Chart* chart) { return chart->isHidden(); });
    grid_->setRowStretch(row, charts.empty() ? 0 : 1);
    for (int i = 0; i < charts.size(); ++i) {
      const int span = (swept ? kColumns / 2 : kColumns) / static_cast<int>(charts.size());
      grid_->addWidget(charts[i], row, i * span, 1, span);
    }
  }
  for (int column = 0; column < kColumns; ++column) grid_->setColumnStretch(column, 1);
}

void TimingTab::present(const Selection& selection) {
  const Case& row = selection.row;
  drawModes(*modes_, selection);
  drawStages(*stages_, selection);
  const bool timed = row.headline() != nullptr;
  const bool sampled = timed && !row.headline()->samplesMs.empty();
  const Case* before = selection.before(row);
  sweeps_ = timed ? sweepsThrough(*selection.run, row) : std::vector<Sweep>();
  sweepsBefore_ = before != nullptr ? sweepsThrough(*selection.baseline, *before) : std::vector<Sweep>();
  drawVariants(*bars_, selection, !sweeps_.empty() || !modes_->isHidden());
  distribution_->setVisible(sampled);
  trend_->setVisible(sampled || !sweeps_.empty());
  arrange();

  const QString chosen = axis_->currentText();
  axis_->clear();
  for (const auto& sweep : sweeps_) axis_->addItem(Chart::tr("Time against %1").arg(qt(sweep.parameter)));
  axis_->setCurrentText(chosen);
  axis_->setVisible(sweeps_.size() > 1);
  crossover_->hide();
  if (sampled) drawDistribution(*distribution_, selection);
  if (!sweeps_.empty()) {
    showSweep();
  } else if (sampled) {
    drawSequence(*trend_, row);
  }
  for (auto* chart : {bars_, modes_, stages_, distribution_, trend_}) {
    if (!chart->isHidden()) chart->replot();
  }
  note_->setText(noteOn(*selection.run, row));
}

void TimingTab::showSweep() {
  const Sweep& sweep = sweeps_.at(axis_->currentIndex());
  const auto before = std::ranges::find(sweepsBefore_, sweep.parameter, &Sweep::parameter);
  drawSweep(*trend_, sweep, before != sweepsBefore_.end() ? *before : Sweep());
  trend_->replot();
  crossover_->setText(qt(crossoverOf(sweep).sentence));
  crossover_->setVisible(!crossover_->text().isEmpty());
}

}  // namespace ks::ui
