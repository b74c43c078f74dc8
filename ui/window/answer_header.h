#pragma once

#include <QLabel>

#include "ui/widgets/case_view.h"

namespace ks::ui {

/// The selected case's answer in a sentence, and under it on what, where and how, and its tensors.
class AnswerHeader : public QWidget {
  Q_OBJECT

 public:
  AnswerHeader();
  void present(const Selection& selection);
  /// Greys it out and says why; blank if it holds again.
  void setOutdated(const QString& why);

 private:
  QLabel* icon_ = new QLabel;
  QLabel* sentence_;
  QLabel* detail_;
  QLabel* outdated_;
  QLabel* tensors_;
};

}  // namespace ks::ui
