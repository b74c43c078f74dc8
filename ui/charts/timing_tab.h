#pragma once

#include <QComboBox>
#include <QGridLayout>
#include <QLabel>

#include "profiling/analysis/sweep.h"
#include "ui/charts/chart.h"
#include "ui/widgets/case_view.h"

namespace ks::ui {

/// Bars with spread for the selected case's problem, the case's modes, stages and samples, and time against
/// what was swept.
class TimingTab : public CaseView {
  Q_OBJECT

 public:
  TimingTab();
  void present(const Selection& selection) override;

 private:
  void arrange();
  void showSweep();

  Chart* bars_ = new Chart("timing-bars");
  Chart* distribution_ = new Chart("timing-distribution");
  Chart* trend_ = new Chart("timing-trend");
  Chart* modes_ = new Chart("timing-modes");
  Chart* stages_ = new Chart("timing-stages");
  QComboBox* axis_ = new QComboBox;
  QGridLayout* grid_ = new QGridLayout;
  QLabel* crossover_;
  QLabel* note_;
  std::vector<Sweep> sweeps_, sweepsBefore_;
};

}  // namespace ks::ui
