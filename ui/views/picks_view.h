#pragma once

#include "ui/scene/cloud_scene.h"
#include "ui/views/panel.h"
#include "ui/views/result_view.h"

namespace ks::ui {

/// A cloud with the reference's picks beside the kernel's, and their difference where there is one.
class PicksView : public ResultView {
  Q_OBJECT

 public:
  PicksView();
  void present(const Run& run, const Case& reference, const Case& kernel) override;

 private:
  std::shared_ptr<Orbit> orbit_ = std::make_shared<Orbit>();
  PanelOf<CloudScene> reference_{"picks-reference", orbit_};
  PanelOf<CloudScene> kernel_{"picks-kernel", orbit_};
  PanelOf<CloudScene> difference_{"picks-difference", orbit_};
  QLabel* legend_;
  Array cloud_;
};

}  // namespace ks::ui
