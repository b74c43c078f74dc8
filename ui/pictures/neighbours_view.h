#pragma once

#include <QComboBox>
#include <QPushButton>
#include <QSpinBox>

#include "profiling/pictures/neighbours.h"
#include "ui/pictures/cloud_colours.h"
#include "ui/pictures/cloud_tools.h"
#include "ui/pictures/result_view.h"
#include "ui/widgets/icons.h"

namespace ks::ui {

/// A cloud with the reference's centres beside the kernel's, coloured by a quantity, and a close-up of the
/// chosen centre with its ball and its neighbours.
class NeighboursView : public ResultView {
  Q_OBJECT

 public:
  NeighboursView();
  Showing read(const Run& run, const Case& reference, const Case& kernel) override;
  void goToError() override;
  QString reportCaption(const Panel& panel) const override;

 private:
  struct Reading {
    StoredNeighbourhoods reference, kernel;
    std::vector<std::int64_t> differing;
    const InputFacts* facts = nullptr;
  };

  void present(const Reading& reading, const Case& kernel);
  void chooseFirstError();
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
  CloudColours* colours_ = new CloudColours("neighbours-colours", /*underDots=*/true);
  CloudTools* tools_ = new CloudTools("neighbours", this, {&referencePanel_, &kernelPanel_}, {&closeUp_});
  QPushButton* error_ = new QPushButton(icon("target"), tr("Go to the first error"));
  StoredNeighbourhoods reference_, kernel_;
  std::vector<std::int64_t> differing_;
  std::string op_;
  QString variant_;  ///< empty when the reference is shown alone
};

}  // namespace ks::ui
