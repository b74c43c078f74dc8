#pragma once

#include "ui/views/case_view.h"
#include "ui/views/chart.h"

namespace ks::ui {

/// The phases of each case on the run's timeline, from the NVTX ranges that the worker noted.
class TraceTab : public CaseView {
  Q_OBJECT

 public:
  TraceTab();
  void present(const Run& run, const Case& row) override;

 private:
  Chart* timeline_ = new Chart("trace-timeline");
};

}  // namespace ks::ui
