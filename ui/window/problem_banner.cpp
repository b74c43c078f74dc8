#include "ui/window/problem_banner.h"

#include <QAccessible>
#include <QGridLayout>
#include <QPainter>
#include <QToolButton>

#include "ui/widgets/icons.h"
#include "ui/widgets/style.h"

namespace ks::ui {

ProblemBanner::ProblemBanner() : headline_(plainLabel({}, true)) {
  headline_->setObjectName("problem");
  headline_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* sign = new QLabel;
  sign->setPixmap(verdictIcon(Verdict::Error).pixmap(64));
  sign->setScaledContents(true);
  sign->setFixedSize(16, 16);
  auto* close = new QToolButton;
  close->setIcon(icon("close"));
  close->setAccessibleName(tr("Dismiss"));
  close->setToolTip(close->accessibleName());
  close->setAutoRaise(true);
  connect(close, &QToolButton::clicked, this, &QWidget::hide);
  auto* layout = new QGridLayout(this);
  layout->setContentsMargins(8, 5, 6, 5);
  layout->setVerticalSpacing(3);
  layout->addWidget(sign, 0, 0);
  layout->addWidget(headline_, 0, 1);
  layout->addWidget(copyButton("copy-problem", [this] { return problem_; }), 0, 2, Qt::AlignTop);
  layout->addWidget(close, 0, 3, Qt::AlignTop);
  layout->addWidget(rest_, 1, 0, 1, 4);
  layout->setColumnStretch(1, 1);
  hide();
}

void ProblemBanner::report(const QString& problem) {
  constexpr int kMaxLines = 7;
  problem_ = problem;
  headline_->setText(problem.section('\n', 0, 0));
  rest_->setLog(problem.section('\n', 1));
  rest_->setFixedHeight(rest_->heightFor(kMaxLines));
  show();
  QAccessibleEvent alert(headline_, QAccessible::Alert);
  QAccessible::updateAccessibility(&alert);
}

void ProblemBanner::paintEvent(QPaintEvent* /*event*/) {
  const QColor red(0xD0402B);
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(withAlpha(red, 150));
  painter.setBrush(withAlpha(red, 34));
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
}

}  // namespace ks::ui
