#pragma once

#include <QFrame>
#include <QLabel>
#include <QPlainTextEdit>

namespace ks::ui {

/// What went wrong. Lines after the first, such as a compiler's, scroll in a fixed font.
class ProblemBanner : public QFrame {
  Q_OBJECT

 public:
  ProblemBanner();
  void report(const QString& problem);

 private:
  QLabel* headline_;
  QPlainTextEdit* rest_ = new QPlainTextEdit;
};

}  // namespace ks::ui
