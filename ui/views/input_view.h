#pragma once

#include "profiling/inputs/input.h"
#include "ui/scene/image_scene.h"
#include "ui/views/cloud_colours.h"

namespace ks::ui {

/// What was opened, before anything has run on it: a batch's first cloud, or a pair with its truth.
class InputView : public QWidget {
  Q_OBJECT

 public:
  InputView();
  /// False for an input that has no picture.
  bool present(const Input& input);

 private:
  void presentCloud(const Arrays& arrays);
  void presentPair(const Arrays& arrays);

  std::shared_ptr<Orbit> orbit_ = std::make_shared<Orbit>();
  std::shared_ptr<Framing> framing_ = std::make_shared<Framing>();
  PanelOf<CloudScene> cloud_{"input-cloud", orbit_};
  PanelOf<ImageScene> left_{"input-left", framing_};
  PanelOf<ImageScene> right_{"input-right", framing_};
  PanelOf<ImageScene> truth_{"input-truth", framing_};
  CloudColours* colours_ = new CloudColours("input-colours");
  QLabel* hint_;
  QString title_;
};

}  // namespace ks::ui
