#pragma once

#include <QImage>
#include <QWidget>
#include <chrono>
#include <memory>

#include "ui/scene/scene.h"

namespace ks::ui {

/// Shows a scene's latest frame, and gives it the mouse: drag to turn or pan, right-drag to pan, wheel to
/// zoom, and a double click to start over. Arrows, + and - and Home do the same, and Enter clicks in the
/// middle. Its actions are its context menu.
class SceneWidget : public QWidget {
  Q_OBJECT

 public:
  explicit SceneWidget(std::unique_ptr<Scene> scene);

  /// While paused, no scene is rendered, so that the GPU is left to what is being timed.
  static void setPaused(bool paused);
  /// Draws the scene anew, once it is visible.
  void refresh();
  /// The frame that it shows is of something else now. It goes once the next comes, and at the latest after
  /// the grace.
  void expire(std::chrono::milliseconds grace = {});
  void resetView();
  /// Painted over each frame.
  void setOverlay(std::function<void(QPainter&)> overlay) { overlay_ = std::move(overlay); }
  Size viewSize() const { return {width(), height()}; }
  /// Why nothing could be drawn; empty if all is well.
  QString failure() const { return failure_; }
  /// Whether a newer or finer frame is still to come.
  bool busy() const { return rendering_ || wantsFrame(); }
  std::int64_t pointsDrawn() const { return pointsDrawn_; }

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
  void keyPressEvent(QKeyEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;
  void focusInEvent(QFocusEvent* event) override;

 private:
  static void updateAll();
  bool isStale() const { return stale_ || asked_ != size() * devicePixelRatioF(); }
  bool wantsFrame() const;
  void askForFrame();
  void showMenu(QPoint position);

  std::unique_ptr<Scene> scene_;
  std::function<void(QPainter&)> overlay_;
  QImage picture_;
  QSize asked_;
  QString failure_;
  QPointF lastPosition_;
  std::int64_t pointsDrawn_ = 0;
  int subject_ = 0, pictured_ = 0;  ///< counts of what it has been asked to show, and of what its frame shows
  bool dragging_ = false, byKeys_ = false;
  bool stale_ = true, rendering_ = false, whole_ = true;
  static inline bool paused_ = false;
  /// No scene adds detail meanwhile, since that would delay the next view.
  static inline bool anyDragged_ = false;
};

/// Makes each of the widgets redraw when any of them is moved.
void linkViews(const QList<SceneWidget*>& widgets);

/// Expires the frame of each scene inside the widget.
void expirePictures(const QWidget& widget, std::chrono::milliseconds grace = {});

/// Handles events until every picture inside the widget has been read and drawn in full.
void waitForPictures(const QWidget& widget);

}  // namespace ks::ui
