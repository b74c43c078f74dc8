#pragma once

#include <QLabel>
#include <QLineEdit>
#include <QTreeWidget>

#include "ui/widgets/case_view.h"
#include "ui/widgets/log_view.h"

namespace ks::ui {

/// Why the verdict and the time can be believed: the audits, what ran on the GPU, and the GPU's state.
class EvidenceTab : public CaseView {
  Q_OBJECT

 public:
  EvidenceTab();
  void present(const Selection& selection) override;

 private:
  QLabel* summary_;
  QWidget* replay_ = new QWidget;
  QLabel* replayTitle_;
  QLineEdit* command_ = new QLineEdit;
  QTreeWidget* audits_;
  QTreeWidget* work_;
  QWidget* printed_ = new QWidget;
  LogView* log_ = new LogView("evidence-log", tr("What the worker printed"));
};

}  // namespace ks::ui
