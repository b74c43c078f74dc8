#pragma once

#include <QPushButton>
#include <QSlider>
#include <QTimer>

#include "profiling/results/picks.h"
#include "ui/views/cloud_colours.h"
#include "ui/views/result_view.h"

namespace ks::ui {

/// A cloud with the reference's picks beside the kernel's, and their difference where there is one. A slider
/// replays their order.
class PicksView : public ResultView {
  Q_OBJECT

 public:
  PicksView();
  void present(const Run& run, const Case& reference, const Case& kernel) override;

 private:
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
  CloudColours* colours_ = new CloudColours("picks-colours");
  QTimer clock_;
  Picks picks_;

  QString variant_;  ///< empty when the reference is shown alone
};

}  // namespace ks::ui
