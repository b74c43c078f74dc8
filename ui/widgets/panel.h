#pragma once

#include <QLabel>
#include <optional>

#include "profiling/pictures/colour_map.h"
#include "ui/widgets/scene_widget.h"

namespace ks::ui {

/// A scene under a title and a colour bar.
class Panel : public QWidget {
  Q_OBJECT

 public:
  /// `name` is the scene widget's object name.
  Panel(const QString& name, std::unique_ptr<Scene> scene);

  /// Also redraws the scene.
  void describe(const QString& title, const std::optional<ColourMap>& colours = {}, const QString& unit = {},
                const QString& quantity = {});
  /// Its title, and what its colours mean.
  QString caption() const;
  SceneWidget* view() const { return view_; }

 private:
  SceneWidget* view_;
  QLabel* title_;
  QLabel* low_;
  QLabel* ramp_;
  QLabel* high_;
};

/// A scene of a known type in its panel, which owns it.
template <class SceneType>
struct PanelOf {
  template <class Camera>
  PanelOf(const QString& name, const Camera& camera) {
    auto owned = std::make_unique<SceneType>(camera);
    scene = owned.get();
    panel = new Panel(name, std::move(owned));
  }

  SceneType* scene;
  Panel* panel;
};

}  // namespace ks::ui
