#pragma once

#include <QLabel>

#include "ui/widgets/log_view.h"

namespace ks::ui {

/// What went wrong, with a button that copies it. Lines after the first, such as a compiler's, scroll below.
class ProblemBanner : public QWidget {
  Q_OBJECT

 public:
  ProblemBanner();
  void report(const QString& problem);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QString problem_;
  QLabel* headline_;
  LogView* rest_ = new LogView("problem-details", tr("Details of the problem"));
};

}  // namespace ks::ui
