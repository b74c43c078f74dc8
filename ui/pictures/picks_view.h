#pragma once

#include <QPushButton>
#include <QSlider>
#include <QTimer>

#include "profiling/pictures/picks.h"
#include "ui/pictures/cloud_colours.h"
#include "ui/pictures/cloud_tools.h"
#include "ui/pictures/result_view.h"
#include "ui/widgets/icons.h"

namespace ks::ui {

/// A cloud with the reference's picks beside the kernel's, and their difference where there is one. A slider
/// replays their order.
class PicksView : public ResultView {
  Q_OBJECT

 public:
  PicksView();
  Showing read(const Run& run, const Case& reference, const Case& kernel) override;
  void goToError() override;
  QString reportCaption(const Panel& panel) const override;

 private:
  void present(const Picks& picks, const InputFacts* facts, const Case& kernel);
  void showStep();
  void play(bool playing);

  std::shared_ptr<Orbit> orbit_ = std::make_shared<Orbit>();
  PanelOf<CloudScene> reference_{"picks-reference", orbit_};
  PanelOf<CloudScene> kernel_{"picks-kernel", orbit_};
  PanelOf<CloudScene> difference_{"picks-difference", orbit_};
  QPushButton* play_ = new QPushButton(tr("Replay"));
  QSlider* step_ = new QSlider(Qt::Horizontal);
  QLabel* stepText_;
  QLabel* legend_ = new QLabel;
  CloudColours* colours_ = new CloudColours("picks-colours", /*underDots=*/true);
  CloudTools* tools_ = new CloudTools("picks", this, {&reference_, &kernel_, &difference_});
  QPushButton* error_ = new QPushButton(icon("target"), tr("Go to the first error"));
  QTimer clock_;
  Picks picks_;
  bool atError_ = false;
  QString variant_;  ///< empty when the reference is shown alone
};

}  // namespace ks::ui
