#include "ui/window/evidence_tab.h"

#include <QBoxLayout>

#include "profiling/analysis/evidence.h"
#include "profiling/report/case_tables.h"
#include "ui/models/text.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/style.h"

namespace ks::ui {

EvidenceTab::EvidenceTab() : summary_(plainLabel({}, true)), replayTitle_(plainLabel()) {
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
  layout->addWidget(measurements_);
  layout->addWidget(work_, 1);
  layout->addWidget(audits_, 3);
  layout->addWidget(printed_, 1);
}

void EvidenceTab::present(const Selection& selection) {
  const Case& row = selection.row;
  log_->setLog(qt(row.log));
  printed_->setVisible(!log_->isHidden());
  QStringList sentences{qt(describeEdgeCases(row)), qt(summariseAudits(row)), qt(describeGpuState(row))};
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

  measurements_->setTable(measurementTable({&row, 1}));
  measurements_->setFixedHeight(measurements_->fullHeight());
  work_->setTable(gpuWorkTable(row));
  audits_->setTable(auditTable(row));
}

}  // namespace ks::ui
