#include "ui/charts/timing_tab.h"

#include <QPushButton>
#include <algorithm>

#include "profiling/analysis/evidence.h"
#include "profiling/model/wording.h"
#include "profiling/report/bar_charts.h"
#include "profiling/report/sample_charts.h"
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
  QString note = row.device.isCpu()
                     ? TimingTab::tr("Timed on the CPU's steady clock.")
                     : TimingTab::tr("Timed with CUDA events; L2 is overwritten before each cold sample.") +
                           " " + qt(explainModes(row));
  if (row.isImported()) note = TimingTab::tr("As reported by %1.").arg(qt(toString(run.manifest.origin)));
  if (row.firstCallMs)
    note += " " + TimingTab::tr("The first call took %1.").arg(qt(formatTime(*row.firstCallMs)));
  if (!row.stages.empty() && !row.device.isCpu()) note += " " + TimingTab::tr("Stages are timed warm.");
  if (!row.timingNote.empty()) note += " " + TimingTab::tr("Note: %1.").arg(qt(row.timingNote));
  return note;
}

// A chart with nothing to show is hidden.
void showIn(Chart& chart, const ChartModel& model) {
  chart.setVisible(!model.marks.empty());
  if (!model.marks.empty()) chart.setModel(model);
}

QString titleOf(const Sweep& sweep) { return TimingTab::tr("Time against %1").arg(qt(sweep.parameter)); }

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
    int column = 0;
    for (Chart* chart : charts) {
      int span = (swept ? kColumns / 2 : kColumns) / static_cast<int>(charts.size());
      // The stages have long names and labels, for which a third of the width is too little.
      if (charts.size() == 3) span = chart == stages_ ? kColumns / 2 : kColumns / 4;
      grid_->addWidget(chart, row, std::exchange(column, column + span), 1, span);
    }
  }
  for (int column = 0; column < kColumns; ++column) grid_->setColumnStretch(column, 1);
}

void TimingTab::present(const Selection& selection) {
  const Case& row = selection.row;
  constexpr std::ptrdiff_t kMaxBars = 12;
  const CaseInRun subject = selection.subject();
  showIn(*modes_, modesChart(subject));
  showIn(*stages_, stagesChart(subject));
  const bool timed = row.headline() != nullptr;
  const bool sampled = timed && !row.headline()->samplesMs.empty();
  const Case* before = subject.before(row);
  sweeps_ = timed ? sweepsThrough(*selection.run, row) : std::vector<Sweep>();
  sweepsBefore_ = before != nullptr ? sweepsThrough(*selection.baseline, *before) : std::vector<Sweep>();
  showIn(*bars_, variantsChart(tr("Median and quartiles").toStdString(), subject,
                               {!sweeps_.empty() || !modes_->isHidden(), kMaxBars}));
  distribution_->setVisible(sampled);
  trend_->setVisible(sampled || !sweeps_.empty());
  arrange();

  const QString chosen = axis_->currentText();
  axis_->clear();
  for (const auto& sweep : sweeps_) axis_->addItem(titleOf(sweep));
  axis_->setCurrentText(chosen);
  axis_->setVisible(sweeps_.size() > 1);
  crossover_->hide();
  if (sampled) distribution_->setModel(distributionChart(subject));
  if (!sweeps_.empty()) {
    showSweep();
  } else if (sampled) {
    trend_->setModel(sequenceChart(row));
  }
  note_->setText(noteOn(*selection.run, row));
}

void TimingTab::showSweep() {
  const Sweep& sweep = sweeps_.at(axis_->currentIndex());
  const auto before = std::ranges::find(sweepsBefore_, sweep.parameter, &Sweep::parameter);
  trend_->setModel(
      sweepChart(titleOf(sweep).toStdString(), sweep, before != sweepsBefore_.end() ? *before : Sweep()));
  crossover_->setText(qt(crossoverOf(sweep).sentence));
  crossover_->setVisible(!crossover_->text().isEmpty());
}

}  // namespace ks::ui
