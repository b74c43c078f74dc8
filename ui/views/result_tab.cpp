#include "ui/views/result_tab.h"

#include <QFontDatabase>
#include <QVBoxLayout>

#include "kernels/api/error.h"
#include "ui/models/text.h"
#include "ui/views/attention_view.h"
#include "ui/views/captured_attention_view.h"
#include "ui/views/maps_view.h"
#include "ui/views/neighbours_view.h"
#include "ui/views/picks_view.h"
#include "ui/views/style.h"

namespace ks::ui {

ResultTab::ResultTab()
    : stack_(new QStackedLayout(this)), message_(mutedLabel({}, true)), log_(new QPlainTextEdit) {
  message_->setObjectName("no-picture");
  message_->setAlignment(Qt::AlignCenter);
  log_->setReadOnly(true);
  log_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  auto* explanation = new QWidget;
  auto* layout = new QVBoxLayout(explanation);
  layout->addWidget(message_);
  layout->addWidget(log_, 1);
  stack_->addWidget(explanation);
}

ResultView* ResultTab::viewOfKind(const std::string& kind) {
  ResultView*& view = views_[kind];
  if (view != nullptr) return view;
  if (kind == "picks") {
    view = new PicksView;
  } else if (kind == "neighbours") {
    view = new NeighboursView;
  } else if (kind == "captured attention") {
    view = new CapturedAttentionView;
  } else if (kind == "attention") {
    view = new AttentionView;
  } else if (kind == "maps") {
    view = new MapsView;
  } else {
    throw InputError("this KernelScope cannot draw a picture of the kind '" + kind + "'");
  }
  stack_->addWidget(view);
  return view;
}

void ResultTab::explain(const QString& message, const std::string& log) {
  message_->setText(message);
  log_->setPlainText(qt(log));
  log_->setVisible(!log.empty());
  stack_->setCurrentIndex(0);
}

void ResultTab::present(const Run& run, const Case& row) {
  if (row.outputs.empty()) {
    if (!isRunFolder(run.folder) || (!row.workload.empty() && isRight(row.judgement.verdict))) {
      explain(tr("A benchmark keeps no arrays, so there is no picture. Its results are in the Timing tab."));
    } else if (row.judgement.reason.find('\n') != std::string::npos) {
      explain(tr("This case gave no output:"), row.judgement.reason + "\n" + row.log);
    } else {
      explain(row.log.empty()
                  ? tr("This case gave no output, so there is no picture. Select another row below.")
                  : tr("This case gave no output. The worker printed:"),
              row.log);
    }
    return;
  }
  const Case* reference = sibling(run.cases, row, kReference);
  if (reference == nullptr || reference->outputs.empty()) {
    explain(tr("The reference's row has no output to show this one beside. Run again for a picture."));
    return;
  }
  if (row.view.empty()) {
    explain(tr(
        "These tensors hold no positions, so there is no picture. Save the cloud with them, as 'points'."));
    return;
  }
  try {
    ResultView* view =
        viewOfKind(row.view.contains("locations") ? "captured attention" : findSpec(run.specs, row.op).view);
    view->present(run, *reference, row);
    stack_->setCurrentWidget(view);
  } catch (const InputError& error) {
    explain(tr("There is no picture: %1").arg(QString::fromUtf8(error.what())));
  }
}

}  // namespace ks::ui
