#pragma once

#include <QLabel>

#include "ui/views/case_view.h"
#include "ui/views/chart.h"

namespace ks::ui {

/// Bars with spread for the selected case's problem, the case's samples, and time against size.
class TimingTab : public CaseView {
  Q_OBJECT

 public:
  TimingTab();
  void present(const Run& run, const Case& row) override;

 private:
  void drawBars(const Run& run, const Case& row);
  void drawDistribution(const Case& row);
  /// False if the run has this op at only one size.
  bool drawScaling(const Run& run, const Case& row);
  void drawSequence(const Case& row);

  Chart* bars_ = new Chart("timing-bars");
  Chart* distribution_ = new Chart("timing-distribution");
  Chart* trend_ = new Chart("timing-trend");
  QLabel* note_;
};

}  // namespace ks::ui
