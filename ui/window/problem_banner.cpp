#include "ui/window/problem_banner.h"

#include <QFontDatabase>
#include <QGridLayout>
#include <QStyle>
#include <QToolButton>
#include <algorithm>

#include "ui/views/style.h"

namespace ks::ui {

ProblemBanner::ProblemBanner() : headline_(plainLabel({}, true)) {
  setObjectName("banner");
  setStyleSheet(
      "#banner { background: #fdecea; border: 1px solid #e6a59c; border-radius: 4px }"
      "#problem { color: #8a1c0f } #problem-details { background: #fffafa; color: #202020; border: none }");
  headline_->setObjectName("problem");
  headline_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  rest_->setObjectName("problem-details");
  rest_->setAccessibleName(tr("Details of the problem"));
  rest_->setReadOnly(true);
  rest_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  auto* close = new QToolButton;
  close->setIcon(style()->standardIcon(QStyle::SP_TitleBarCloseButton));
  close->setAccessibleName(tr("Dismiss"));
  close->setAutoRaise(true);
  connect(close, &QToolButton::clicked, this, &QWidget::hide);
  auto* layout = new QGridLayout(this);
  layout->setContentsMargins(8, 4, 6, 6);
  layout->setSpacing(3);
  layout->addWidget(headline_, 0, 0);
  layout->addWidget(close, 0, 1, Qt::AlignTop);
  layout->addWidget(rest_, 1, 0, 1, 2);
  hide();
}

void ProblemBanner::report(const QString& problem) {
  constexpr int kMostLines = 8;
  const QString rest = problem.section('\n', 1).trimmed();
  headline_->setText(problem.section('\n', 0, 0));
  rest_->setPlainText(rest);
  rest_->setFixedHeight((std::min(rest_->blockCount() + 1, kMostLines) * rest_->fontMetrics().lineSpacing()) +
                        10);
  rest_->setVisible(!rest.isEmpty());
  show();
}

}  // namespace ks::ui
