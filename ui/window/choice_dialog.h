#pragma once

#include <QButtonGroup>
#include <QDialog>
#include <QGridLayout>
#include <list>

#include "profiling/supervisor/open_target.h"
#include "ui/models/job.h"
#include "ui/pictures/cloud_colours.h"
#include "ui/scene/image_scene.h"

namespace ks::ui {

/// Asks how an ambiguous input is to be read, and shows what each choice gives.
class ChoiceDialog : public QDialog {
  Q_OBJECT

 public:
  ChoiceDialog(const OpenTarget& item, const AmbiguousInput& question, QWidget* parent);

  /// The item, with the options of the selected choice.
  OpenTarget chosen() const { return items_.at(buttons_.checkedId()); }

 private:
  /// A cloud, an image or neither, and some lines about it.
  struct Preview {
    Array points{}, image{};
    bool isDisparity = false;
    std::vector<std::string> lines{};
  };
  struct Card {
    std::shared_ptr<Orbit> orbit = std::make_shared<Orbit>();
    std::shared_ptr<Framing> framing = std::make_shared<Framing>();
    PanelOf<CloudScene> cloud{"choice-cloud", orbit};
    PanelOf<ImageScene> image{"choice-image", framing};
    CloudColours* colours = new CloudColours("choice-colours", /*underDots=*/false);
    QLabel* facts = nullptr;
  };

  static Preview previewOf(const OpenTarget& item, const std::string& array, const Progress& progress);
  QWidget* addCard(const AmbiguousInput::Choice& choice);
  void readPreview(std::size_t index);
  static void present(Card& card, const Preview& preview);

  std::vector<AmbiguousInput::Choice> choices_;
  std::vector<OpenTarget> items_;
  std::list<Card> cards_;
  QButtonGroup buttons_;
  Job reading_{this, Job::kPicture};
};

}  // namespace ks::ui
