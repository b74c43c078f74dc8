#pragma once

#include <QComboBox>

#include "ui/scene/cloud_scene.h"
#include "ui/widgets/panel.h"

namespace ks::ui {

/// Chooses what a cloud is coloured by: its height, or the colour or intensity that its file gave it. Hidden
/// where there is no choice.
class CloudColours : public QComboBox {
  Q_OBJECT

 public:
  /// A cloud that lies under dots is kept dark.
  CloudColours(const QString& name, bool underDots);

  /// `colours` [N,3] uint8 and `intensity` [N] float32 may be absent, and so may all three.
  void setCloud(const Array& points, const Array& colours, const Array& intensity);
  /// Shows the cloud under the dots, and gives the panel its title and colour bar.
  void draw(const PanelOf<CloudScene>& target, const QString& title, const std::vector<Dots>& dots) const;
  /// Has its view draw the cloud again, as after a choice.
  void askForRedraw();
  const Cloud& cloud() const { return choices_.at(currentIndex()); }

 private:
  bool underDots_;
  std::vector<Cloud> choices_;
  QString preferred_;  ///< the last that the user chose
};

}  // namespace ks::ui
