#include "ui/window/status_line.h"

#include "ui/widgets/style.h"

namespace ks::ui {

StatusLine::StatusLine() : text_(plainLabel()) {
  text_->setObjectName("status");
  progress_->setObjectName("progress");
  progress_->setAccessibleName(tr("Progress"));
  progress_->setFixedSize(200, fontMetrics().height() + 2);
  text_->setMinimumHeight(progress_->height());
  addWidget(text_, 1);
  addPermanentWidget(progress_);
  hideProgress();
  // An action's tip would hide the progress just as the mouse rests on Run.
  connect(this, &QStatusBar::messageChanged, this, &QStatusBar::clearMessage);
}

void StatusLine::showPercent(int percent) {
  progress_->setFormat("%p%");
  progress_->setRange(0, percent > 0 ? 100 : 0);
  progress_->setValue(percent);
  progress_->show();
}

void StatusLine::showCases(int done, int total) {
  progress_->setFormat(tr("%v of %m cases"));
  progress_->setRange(0, total);
  progress_->setValue(done);
  progress_->show();
}

}  // namespace ks::ui
