#pragma once

#include <QImage>
#include <QWidget>
#include <memory>

#include "ui/scene/scene.h"

namespace ks::ui {

/// Shows a scene and gives it the mouse: drag to turn or pan, right-drag to pan, wheel to zoom, and a double
/// click to start over.
class SceneWidget : public QWidget {
  Q_OBJECT

 public:
  explicit SceneWidget(std::unique_ptr<Scene> scene);

  /// While paused, no scene is rendered, so that the GPU is left to what is being timed.
  static void setPaused(bool paused);
  /// Draws the scene anew at the next paint.
  void refresh();
  Size viewSize() const { return {width(), height()}; }
  /// Why nothing could be drawn; empty if all is well.
  QString failure() const { return failure_; }

 signals:
  void viewMoved();
  void clicked(QPointF position);
  void hovered(QPointF position);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  std::unique_ptr<Scene> scene_;
  QImage picture_;
  QString failure_;
  QPointF lastPosition_;
  bool dragging_ = false;
  bool stale_ = true;
  static inline bool paused_ = false;
};

/// Makes each of the widgets redraw when any of them is moved.
void linkViews(const QList<SceneWidget*>& widgets);

}  // namespace ks::ui
