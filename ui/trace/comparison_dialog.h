#pragma once

#include <QDialog>
#include <QLabel>
#include <QSpinBox>
#include <QTabWidget>

#include "profiling/analysis/trace_comparison.h"
#include "ui/trace/sorted_table.h"

namespace ks::ui {

/// What changed between two traces, by kernel and by operator. It deletes itself when it is closed.
class ComparisonDialog : public QDialog {
  Q_OBJECT

 public:
  ComparisonDialog(QWidget* parent, const TraceTotals& before, const TraceTotals& after);

 private:
  QSpinBox* stepsBox(const char* name, std::int64_t steps);
  void present();
  void askForReport();

  TraceComparison comparison_;
  std::optional<StepCounts> givenSteps_;
  QLabel* headline_;
  QLabel* caveat_;
  QLabel* warnings_;
  QSpinBox* oldSteps_;
  QSpinBox* newSteps_;
  QTabWidget* tabs_ = new QTabWidget;
  SortedTable* work_;
  SortedTable* operators_;
};

}  // namespace ks::ui
