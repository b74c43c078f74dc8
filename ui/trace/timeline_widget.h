#pragma once

#include <QAbstractScrollArea>

#include "ui/trace/timeline_painter.h"

namespace ks::ui {

/// Gives a timeline the mouse and the keys. The wheel zooms at the cursor, or over the titles scrolls; a drag
/// chooses a span; a right drag pans; a click selects; a double click zooms to an event, or to all.
class TimelineWidget : public QAbstractScrollArea {
  Q_OBJECT

 public:
  TimelineWidget();

  const Timeline& timeline() const { return timeline_; }
  void setTrace(std::shared_ptr<const Trace> trace);
  void setMatches(std::vector<bool> matches);
  /// These two emit nothing.
  void setSpan(std::optional<TimeSpan> span);
  /// Selects it, and zooms to it and what it is linked with. Returns the span that they cover.
  TimeSpan reveal(std::uint32_t event);
  void showAll();
  /// The middle of an event, in the viewport.
  QPoint placeOf(std::uint32_t event) const;

 signals:
  void eventChosen();
  void spanChosen();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  void look(double left, double right);
  void zoom(double factor, double x);
  void pan(double pixels);
  void fitToSize();
  void scrollToSelection();
  std::uint32_t eventAt(QPointF position) const;

  Timeline timeline_;
  TimelinePainter painter_{timeline_, *viewport()};
  QPointF pressed_, last_;
  bool dragging_ = false;
};

}  // namespace ks::ui
