#pragma once

#include <QMenu>

#include "ui/window/run_page.h"

namespace ks::ui {

/// What can be done with the selected case, and the ways to another. It is the table's context menu too.
class CaseMenu : public QMenu {
  Q_OBJECT

 public:
  CaseMenu(RunPage* page, QWidget* window);

 signals:
  void said(const QString& message);

 private:
  void follow();
  void copyCommand();
  void copyDetails();
  void selectSlowest();
  void selectNextFailure();

  RunPage* page_;
  QAction *command_, *error_, *slowest_, *failure_, *base_;
};

}  // namespace ks::ui
