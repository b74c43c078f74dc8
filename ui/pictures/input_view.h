#pragma once

#include "profiling/io/input.h"
#include "ui/pictures/cloud_colours.h"
#include "ui/pictures/cloud_tools.h"
#include "ui/scene/image_scene.h"

namespace ks::ui {

/// What was opened, before anything has run on it: a batch's first cloud, or a pair with its ground truth.
class InputView : public QWidget {
  Q_OBJECT

 public:
  InputView();
  /// A cloud or a pair. Without `input`, the built-in one of that kind.
  void present(const std::string& kind, const std::shared_ptr<const Input>& input);
  void clear();

 private:
  void showParts(const std::string& kind, bool hasGroundTruth);
  void presentCloud(const Arrays& arrays, const InputFacts* facts);
  void presentPair(const Arrays& arrays, Size size, std::int64_t stride);

  std::shared_ptr<Orbit> orbit_ = std::make_shared<Orbit>();
  std::shared_ptr<Framing> framing_ = std::make_shared<Framing>();
  PanelOf<CloudScene> cloud_{"input-cloud", orbit_};
  PanelOf<ImageScene> left_{"input-left", framing_};
  PanelOf<ImageScene> right_{"input-right", framing_};
  PanelOf<ImageScene> groundTruth_{"input-truth", framing_};
  CloudColours* colours_ = new CloudColours("input-colours", /*underDots=*/false);
  CloudTools* tools_ = new CloudTools("input", this, {&cloud_});
  QString title_;
  Job reading_{this, Job::kPicture};
};

}  // namespace ks::ui
