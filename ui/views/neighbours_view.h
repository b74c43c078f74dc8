#pragma once

#include <QComboBox>
#include <QSpinBox>

#include "profiling/results/neighbours.h"
#include "ui/scene/cloud_scene.h"
#include "ui/views/panel.h"
#include "ui/views/result_view.h"

namespace ks::ui {

/// A cloud with the reference's centres beside the kernel's, coloured by a quantity, and a close-up of the
/// chosen centre with its ball and its neighbours.
class NeighboursView : public ResultView {
  Q_OBJECT

 public:
  NeighboursView();
  void present(const Run& run, const Case& reference, const Case& kernel) override;

 private:
  void showCentres();
  void showChosen();
  void showCloseUp(std::int64_t centre, const std::vector<Dots>& dots, const Star& star);
  QString describeChosen(std::int64_t centre) const;

  std::shared_ptr<Orbit> orbit_ = std::make_shared<Orbit>();
  std::shared_ptr<Orbit> closeOrbit_ = std::make_shared<Orbit>();
  PanelOf<CloudScene> referencePanel_{"neighbours-reference", orbit_};
  PanelOf<CloudScene> kernelPanel_{"neighbours-kernel", orbit_};
  PanelOf<CloudScene> closeUp_{"neighbours-close-up", closeOrbit_};
  QComboBox* quantity_ = new QComboBox;
  QSpinBox* chosen_ = new QSpinBox;
  QLabel* details_;
  QLabel* legend_ = new QLabel;
  StoredNeighbourhoods reference_, kernel_;
  std::vector<std::int64_t> differing_;
  ColourMap heights_;
  std::string op_;
  QString variant_;  ///< empty when the reference is shown alone
};

}  // namespace ks::ui
