#pragma once

#include <QLabel>
#include <QProgressBar>
#include <QStatusBar>

namespace ks::ui {

/// What is going on, and how far it has got.
class StatusLine : public QStatusBar {
  Q_OBJECT

 public:
  StatusLine();

  void say(const QString& text) { text_->setText(text); }
  QString said() const { return text_->text(); }
  /// At 0 it only shows that something is busy.
  void showPercent(int percent);
  void showCases(int done, int total);
  void hideProgress() { progress_->hide(); }

 private:
  QLabel* text_;
  QProgressBar* progress_ = new QProgressBar;
};

}  // namespace ks::ui
