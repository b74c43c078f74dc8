#include "ui/window/evidence_tab.h"

#include <QBoxLayout>

#include "profiling/analysis/evidence.h"
#include "profiling/model/wording.h"
#include "ui/models/text.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

QTreeWidget* makeList(const QString& name, const QStringList& titles) {
  auto* list = new QTreeWidget;
  list->setObjectName(name);
  list->setAccessibleName(titles.front());
  list->setHeaderLabels(titles);
  list->setRootIsDecorated(false);
  list->setAlternatingRowColors(true);
  list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  return list;
}

QTreeWidgetItem* addLine(QTreeWidget* list, const QStringList& cells) {
  auto* item = new QTreeWidgetItem(list, cells);
  item->setToolTip(static_cast<int>(cells.size()) - 1, plainTip(cells.back()));
  return item;
}

void fit(QTreeWidget* list) {
  constexpr int kGap = 12;
  list->setVisible(list->topLevelItemCount() > 0);
  for (int column = 0; column + 1 < list->columnCount(); ++column) {
    list->resizeColumnToContents(column);
    list->setColumnWidth(column, list->columnWidth(column) + kGap);
  }
}

}  // namespace

EvidenceTab::EvidenceTab()
    : summary_(plainLabel({}, true)),
      replayTitle_(plainLabel()),
      audits_(makeList("audits", {tr("Fault looked for"), tr("Audit"), tr("Detail")})),
      work_(makeList("gpu-work", {tr("GPU time"), tr("Launches"), tr("Grid"), tr("Block"), tr("Registers"),
                                  tr("Shared"), tr("Kernel or copy in one call, by CUPTI")})) {
  summary_->setObjectName("evidence");
  summary_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  summary_->setAlignment(Qt::AlignTop);
  command_->setObjectName("replay");
  command_->setAccessibleName(tr("The command that replays the failure"));
  command_->setReadOnly(true);
  auto* line = new QHBoxLayout(replay_);
  line->setContentsMargins({});
  line->addWidget(replayTitle_);
  line->addWidget(command_, 1);
  line->addWidget(copyButton("copy-replay", [this] { return command_->text(); }));
  auto* printed = new QGridLayout(printed_);
  printed->setContentsMargins({});
  printed->addWidget(mutedLabel(tr("The worker printed:")), 0, 0, Qt::AlignTop);
  printed->addWidget(copyButton("copy-evidence-log", [this] { return log_->toPlainText(); }), 1, 0,
                     Qt::AlignTop);
  printed->addWidget(log_, 0, 1, 2, 1);
  printed->setColumnStretch(1, 1);
  printed->setRowStretch(1, 1);
  auto* layout = new QVBoxLayout(this);
  layout->addWidget(summary_);
  layout->addWidget(replay_);
  layout->addWidget(work_, 1);
  layout->addWidget(audits_, 3);
  layout->addWidget(printed_, 1);
}

void EvidenceTab::present(const Selection& selection) {
  const Case& row = selection.row;
  log_->setLog(qt(row.log));
  printed_->setVisible(!log_->isHidden());
  QStringList sentences{qt(describeStress(row)), qt(summariseAudits(row)), qt(describeCost(row)),
                        qt(describeGpuState(row))};
  if (row.audits.empty())
    sentences.prepend(row.isImported()    ? tr("Imported times come with no audits.")
                      : row.isReference() ? tr("The reference is not audited.")
                                          : tr("It did not get as far as the audits."));
  sentences.removeAll("");
  summary_->setText(sentences.join(' '));
  summary_->setVisible(!sentences.isEmpty());

  replay_->setVisible(row.replay.has_value());
  if (row.replay) replayTitle_->setText(tr("It fails on %1. To replay that:").arg(qt(row.replay->sizes)));
  command_->setText(qt(replayCommand(row, selection.run->folder)));
  command_->setCursorPosition(0);

  audits_->clear();
  for (const auto& [fault, outcome, detail] : row.audits) {
    constexpr std::array kLikeVerdict{Verdict::Identical, Verdict::Wrong, Verdict::Skipped};
    const QStringList outcomes{tr("passed"), tr("failed"), tr("not run")};
    addLine(audits_, {qt(fault), outcomes.at(static_cast<int>(outcome)), qt(detail)})
        ->setIcon(1, verdictIcon(kLikeVerdict.at(static_cast<std::size_t>(outcome))));
  }
  work_->clear();
  for (const GpuWork& work : row.gpuWork) {
    const bool isKernel = work.grid[0] > 0;
    addLine(work_, {qt(formatTime(work.ms)), qt(formatCount(work.launches)), qt(formatDimensions(work.grid)),
                    qt(formatDimensions(work.block)), isKernel ? QString::number(work.registers) : "",
                    isKernel ? qt(formatBytes(work.sharedBytes)) : "", qt(work.name)});
  }
  fit(audits_);
  fit(work_);
}

}  // namespace ks::ui
