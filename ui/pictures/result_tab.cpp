#include "ui/pictures/result_tab.h"

#include <QGridLayout>

#include "kernels/core/error.h"
#include "profiling/model/batch_items.h"
#include "ui/models/text.h"
#include "ui/widgets/scene_widget.h"
#include "ui/widgets/style.h"

namespace ks::ui {

ResultTab::ResultTab()
    : message_(mutedLabel({}, true)),
      log_(new LogView("case-log", tr("What the worker printed"))),
      copy_(copyButton("copy-case-log", [this] { return log_->toPlainText(); })) {
  message_->setObjectName("no-picture");
  auto* explanation = new QWidget;
  auto* layout = new QGridLayout(explanation);
  layout->addWidget(message_, 0, 0);
  layout->addWidget(copy_, 0, 1);
  layout->addWidget(log_, 1, 0, 1, 2);
  layout->setColumnStretch(0, 1);
  items_->setContentsMargins(9, 6, 9, 0);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(items_);
  column->addLayout(stack_, 1);
  stack_->addWidget(explanation);
  explain({});
  connect(items_, &ItemChooser::itemChosen, this, &ResultTab::showItem);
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
  run_ = nullptr;
  items_->hide();
  explain({});
}

void ResultTab::goToError() {
  if (run_) items_->goToFailing();
  errorWanted_ = reading_.running();
  if (ResultView* view = currentView(); !errorWanted_ && view != nullptr) view->goToError();
}

void ResultTab::present(const Selection& selection) {
  const Run& run = *selection.run;
  const Case& row = selection.row;
  reading_.cancel();
  errorWanted_ = false;
  run_ = nullptr;
  if (row.outputs.empty() || row.view.empty()) items_->hide();
  if (row.outputs.empty()) {
    if (!isRunFolder(run.folder) || (!row.workload.empty() && isRight(row.judgement.verdict))) {
      explain(tr("A benchmark keeps no arrays, so there is no picture. Its results are in the Timing tab."));
    } else if (isFailure(row.judgement.verdict)) {
      // A kernel that did not compile has no ranges.
      const bool hasRunOnGpu = row.device.isGpu() && !row.ranges.empty();
      explain(hasRunOnGpu && !run.manifest.request.placement.sanitize
                  ? tr("This case gave no output. For the line of a bad memory access, turn on Run > Under "
                       "compute-sanitizer. The cause:")
                  : tr("This case gave no output. The cause, and what the worker printed:"),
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
  run_ = selection.run;
  reference_ = reference;
  row_ = &row;
  items_->setBatch(batchSizeOf(run.specOf(row), row), failingItemOf(run.specOf(row), row));
  showItem();
}

void ResultTab::showItem() {
  // Long enough for a picture that was drawn before to come back without a flicker.
  constexpr std::chrono::milliseconds kGrace{60};
  if (!run_) return;
  reading_.cancel();
  errorWanted_ = false;
  const auto found = casesAtItem(run_->specOf(*row_), *reference_, *row_, items_->item());
  if (!found)
    return explain(
        tr("To stay small, this run kept no picture of this item. Turn on Run > Keep whole arrays, and run "
           "again."));
  const auto cases = std::make_shared<const PicturedCases>(*found);
  const PictureKey key{run_->folder,
                       row_->op + " " + row_->variant,
                       row_->judgement.verdict,
                       cases->reference.view,
                       cases->kernel.view,
                       row_->outputs};
  try {
    ResultView* view = viewOfKind(pictureKindOf(*run_, cases->kernel));
    const auto display = [this, view](const ResultView::Showing& show, std::chrono::milliseconds grace) {
      expirePictures(*view, grace);
      show();
      stack_->setCurrentWidget(view);
      if (errorWanted_) goToError();
    };
    if (const auto* show = recent_.find(key)) return display(*show, kGrace);
    explain(tr("Reading the picture…"));
    reading_.start([this, view, display, key, cases, run = run_](const Progress& /*progress*/) {
      const ResultView::Showing show = [run, cases,
                                        read = view->read(*run, cases->reference, cases->kernel)] { read(); };
      return [this, display, key, show, isSmall = run->manifest.request.keep != Keep::Full] {
        if (isSmall) recent_.put(key, show);
        display(show, {});
      };
    });
  } catch (const InputError& error) {
    explain(tr("There is no picture: %1").arg(QString::fromUtf8(error.what())));
  }
}

}  // namespace ks::ui
