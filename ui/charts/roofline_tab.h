#pragma once

#include <QLabel>

#include "ui/charts/chart.h"
#include "ui/widgets/case_view.h"

namespace ks::ui {

/// The run's cases on the selected one's device, under that device's bandwidth and compute roofs.
class RooflineTab : public CaseView {
  Q_OBJECT

 public:
  RooflineTab();
  void present(const Selection& selection) override;

 private:
  Chart* chart_ = new Chart("roofline");
  QLabel* sentence_;
  QLabel* method_;
};

}  // namespace ks::ui
