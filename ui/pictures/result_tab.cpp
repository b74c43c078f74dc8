#include "ui/pictures/result_tab.h"

#include <QGridLayout>

#include "kernels/core/error.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {

ResultTab::ResultTab()
    : stack_(new QStackedLayout(this)),
      message_(mutedLabel({}, true)),
      log_(new LogView("case-log", tr("What the worker printed"))),
      copy_(copyButton("copy-case-log", [this] { return log_->toPlainText(); })) {
  message_->setObjectName("no-picture");
  auto* explanation = new QWidget;
  auto* layout = new QGridLayout(explanation);
  layout->addWidget(message_, 0, 0);
  layout->addWidget(copy_, 0, 1);
  layout->addWidget(log_, 1, 0, 1, 2);
  layout->setColumnStretch(0, 1);
  stack_->addWidget(explanation);
  explain({});
  connect(&reading_, &Job::failed, this,
          [this](const QString& why) { explain(tr("There is no picture: %1").arg(why)); });
}

ResultView* ResultTab::viewOfKind(const PictureKind& kind) {
  ResultView*& view = views_[&kind];
  if (view == nullptr) {
    view = makeResultView(kind);
    stack_->addWidget(view);
  }
  return view;
}

ResultView* ResultTab::currentView() const { return dynamic_cast<ResultView*>(stack_->currentWidget()); }

void ResultTab::explain(const QString& message, const std::string& log) {
  message_->setText(message);
  log_->setLog(qt(log));
  copy_->setVisible(!log_->isHidden());
  message_->setAlignment(log_->isHidden() ? Qt::AlignCenter : Qt::AlignLeft | Qt::AlignVCenter);
  stack_->setCurrentIndex(0);
}

void ResultTab::clear() {
  reading_.cancel();
  explain({});
}

void ResultTab::goToError() {
  errorWanted_ = reading_.running();
  if (ResultView* view = currentView(); !errorWanted_ && view != nullptr) view->goToError();
}

void ResultTab::present(const Selection& selection) {
  const Run& run = *selection.run;
  const Case& row = selection.row;
  reading_.cancel();
  errorWanted_ = false;
  if (row.outputs.empty()) {
    if (!isRunFolder(run.folder) || (!row.workload.empty() && isRight(row.judgement.verdict))) {
      explain(tr("A benchmark keeps no arrays, so there is no picture. Its results are in the Timing tab."));
    } else if (isFailure(row.judgement.verdict)) {
      explain(tr("This case gave no output. The cause, and what the worker printed:"),
              row.judgement.reason + "\n\n" + row.log);
    } else {
      explain(tr("This case gave no output, so there is no picture. Select another row below."));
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
    ResultView* view = viewOfKind(pictureKindOf(run, row));
    reading_.start([this, view, kept = selection.run, reference, &row](const Progress& /*progress*/) {
      return [this, view, kept, show = view->read(*kept, *reference, row)] {
        show();
        stack_->setCurrentWidget(view);
        if (errorWanted_) goToError();
      };
    });
  } catch (const InputError& error) {
    explain(tr("There is no picture: %1").arg(QString::fromUtf8(error.what())));
  }
}

}  // namespace ks::ui
