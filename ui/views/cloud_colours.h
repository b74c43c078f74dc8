#pragma once

#include <QComboBox>

#include "ui/scene/cloud_scene.h"
#include "ui/views/panel.h"

namespace ks::ui {

/// Chooses what a cloud is coloured by: its height, or the colour or intensity that its file gave it. Hidden
/// where there is no choice.
class CloudColours : public QComboBox {
  Q_OBJECT

 public:
  explicit CloudColours(const QString& name);

  /// `colours` [N,3] uint8 and `intensity` [N] float32 may be absent. The file's colours come first if
  /// `preferOwn`.
  void setCloud(const Array& points, const Array& colours, const Array& intensity, bool preferOwn);
  /// Shows the cloud under the dots, and gives the panel its title and colour bar.
  void draw(const PanelOf<CloudScene>& target, const QString& title, const std::vector<Dots>& dots) const;

 private:
  struct Choice {
    Array colours;  ///< absent for height
    std::optional<ColourMap> bar;
    QString quantity;
  };

  Array points_;
  ColourMap heights_;
  std::vector<Choice> choices_;
};

}  // namespace ks::ui
