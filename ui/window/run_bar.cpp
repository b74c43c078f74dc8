#include "ui/window/run_bar.h"

#include <QStyle>

#include "ui/views/style.h"

namespace ks::ui {

RunBar::RunBar(const QList<QAction*>& opening, QComboBox* baseline)
    : QToolBar(tr("Main")),
      run_(menu_->addAction(style()->standardIcon(QStyle::SP_MediaPlay), tr("&Run"), QKeySequence("Ctrl+R"))),
      record_(menu_->addAction(tr("Record &trace"), QKeySequence("Ctrl+T"))),
      stop_(menu_->addAction(style()->standardIcon(QStyle::SP_MediaStop), tr("&Stop"), QKeySequence("Esc"))),
      stress_(addSwitch("stress", tr("Try the &edge cases too"))),
      sanitize_(addSwitch("sanitize", tr("Under &compute-sanitizer"))),
      keepFull_(addSwitch("keep-full", tr("&Keep whole arrays"))) {
  menu_->insertSeparator(stress_);
  record_->setToolTip(tr("Run, and then once more under Nsight Systems"));
  connect(run_, &QAction::enabledChanged, record_, &QAction::setEnabled);
  setMovable(false);
  setIconSize({16, 16});
  setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  addActions(opening);
  addSeparator();
  addChoice("op", tr("Op"), op_);
  addChoice("device", tr("Device"), device_);
  addActions({run_, record_, stop_});
  addSeparator();
  addChoice("baseline", tr("Baseline run"), baseline);
  for (const auto& [action, name] : {std::pair(opening[0], "open-cloud"),
                                     {opening[1], "open-pair"},
                                     {run_, "run"},
                                     {record_, "record"},
                                     {stop_, "stop"}}) {
    widgetForAction(action)->setObjectName(name);
  }
}

void RunBar::addChoice(const QString& name, const QString& label, QComboBox* choice) {
  choice->setObjectName(name);
  choice->setAccessibleName(label);
  choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  choice->setMaximumWidth(260);
  QLabel* title = plainLabel(label);
  title->setContentsMargins(8, 0, 4, 0);
  title->setMinimumWidth(title->sizeHint().width());
  addWidget(title);
  addWidget(choice);
}

QAction* RunBar::addSwitch(const QString& name, const QString& label) {
  QAction* action = menu_->addAction(label);
  action->setObjectName(name);
  action->setCheckable(true);
  return action;
}

Request RunBar::request() const {
  Request request;
  request.ops = {op_->currentText().toStdString()};
  request.stress = stress_->isChecked();
  request.keepFull = keepFull_->isChecked();
  request.placement.sanitize = sanitize_->isChecked();
  device_->addTo(request);
  return request;
}

}  // namespace ks::ui
