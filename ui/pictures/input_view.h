#pragma once

#include "profiling/io/input.h"
#include "ui/models/recent_values.h"
#include "ui/pictures/cloud_colours.h"
#include "ui/pictures/cloud_tools.h"
#include "ui/pictures/item_chooser.h"
#include "ui/scene/image_scene.h"

namespace ks::ui {

/// What was opened, before anything has run on it: a cloud of a batch, or a pair with its ground truth.
class InputView : public QWidget {
  Q_OBJECT

 public:
  InputView();
  /// A cloud or a pair. Without `input`, the built-in one of that kind.
  void present(const std::string& kind, const std::shared_ptr<const Input>& input);
  void clear();

 private:
  struct Subject {
    std::string kind;
    std::weak_ptr<const Input> input;
    const Input* address = nullptr;  ///< null for a built-in one
    std::int64_t item = 0;

    bool isClosed() const { return address != nullptr && input.expired(); }
    bool operator==(const Subject& other) const {
      return kind == other.kind && address == other.address && item == other.item;
    }
  };
  using Showing = std::function<void()>;
  static constexpr std::size_t kMaxRecentInputs = 8;

  void showItem();
  /// Runs on another thread.
  Showing read(const Input& input, std::int64_t item);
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
  ItemChooser* items_ = new ItemChooser("input-item");
  QString title_;
  Subject subject_;
  RecentValues<Subject, Showing> recent_{kMaxRecentInputs};
  Job reading_{this, Job::kPicture};
};

}  // namespace ks::ui
