#pragma once

#include <QLabel>
#include <QLineEdit>

#include "ui/widgets/case_view.h"
#include "ui/widgets/log_view.h"
#include "ui/widgets/table_widget.h"

namespace ks::ui {

/// Why the verdict and the time can be believed: the measurements, the audits, what ran on the GPU, and the
/// GPU's state.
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
  TableWidget* measurements_ = new TableWidget("measurements", tr("Measurements"));
  TableWidget* work_ = new TableWidget("gpu-work", tr("What one call runs on the GPU"));
  TableWidget* audits_ = new TableWidget("audits", tr("Audits"));
  QWidget* printed_ = new QWidget;
  LogView* log_ = new LogView("evidence-log", tr("What the worker printed"));
};

}  // namespace ks::ui
