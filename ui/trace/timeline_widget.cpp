#include "ui/trace/timeline_widget.h"

#include <QMouseEvent>
#include <QScrollBar>
#include <QToolTip>
#include <cmath>

#include "ui/models/text.h"

namespace ks::ui {

TimelineWidget::TimelineWidget() {
  setObjectName("timeline");
  setAccessibleName(tr("Timeline"));
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setMinimumHeight(110);
  viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
}

void TimelineWidget::setTrace(std::shared_ptr<const Trace> trace) {
  timeline_.setTrace(std::move(trace));
  painter_.forgetLabels();
  fitToSize();
  verticalScrollBar()->setValue(0);
  showAll();
}

void TimelineWidget::setMatches(std::vector<bool> matches) {
  timeline_.matches = std::move(matches);
  viewport()->update();
}

void TimelineWidget::setSpan(std::optional<TimeSpan> span) {
  timeline_.span = span;
  viewport()->update();
}

TimeSpan TimelineWidget::reveal(std::uint32_t event) {
  timeline_.selected = event;
  const Event& own = timeline_.trace->events[event];
  const Event& other = own.link == kNoEvent ? own : timeline_.trace->events[own.link];
  TimeSpan span{std::min(own.start, other.start), std::max(own.end, other.end)};
  // Behind a long queue, both together would be too small to see.
  if (span.length() / 50 > own.end - own.start) span = {own.start, own.end};
  const double margin = std::max(static_cast<double>(span.length()) * 0.08, 500.0);
  look(static_cast<double>(span.start) - margin, static_cast<double>(span.end) + margin);
  scrollToSelection();
  return span;
}

void TimelineWidget::scrollToSelection() {
  if (timeline_.selected == kNoEvent) return;
  const int line = static_cast<int>(timeline_.lineOf(timeline_.selected));
  const int height = painter_.lineHeight();
  QScrollBar* bar = verticalScrollBar();
  bar->setValue(height *
                std::min(std::max(bar->value() / height, line + 2 - bar->pageStep() / height), line - 1));
}

void TimelineWidget::showAll() { look(-9e18, 9e18); }

void TimelineWidget::look(double left, double right) {
  timeline_.view.left = left;
  timeline_.view.right = right;
  timeline_.view.confine(timeline_.trace ? timeline_.trace->extent : TimeSpan());
  viewport()->update();
}

void TimelineWidget::zoom(double factor, double x) {
  const TimeView before = timeline_.view;
  look(before.left, before.left + (before.right - before.left) / factor);
  const double length = timeline_.view.right - timeline_.view.left;
  const double left = before.timeAt(x) - length * x / before.width;
  look(left, left + length);
}

void TimelineWidget::pan(double pixels) {
  look(timeline_.view.timeAt(pixels), timeline_.view.timeAt(timeline_.view.width + pixels));
}

void TimelineWidget::fitToSize() {
  timeline_.view.width = std::max(viewport()->width() - painter_.gutter(), 1);
  const int page = viewport()->height() - painter_.rulerHeight();
  verticalScrollBar()->setRange(0, static_cast<int>(timeline_.lines.size()) * painter_.lineHeight() - page);
  verticalScrollBar()->setPageStep(page);
  verticalScrollBar()->setSingleStep(painter_.lineHeight());
}

QPoint TimelineWidget::placeOf(std::uint32_t event) const {
  const Event& own = timeline_.trace->events[event];
  const auto xOf = [&](std::int64_t time) {
    return std::clamp(timeline_.view.xOf(time), 0.0, timeline_.view.width);
  };
  return {painter_.gutter() + static_cast<int>((xOf(own.start) + xOf(own.end)) / 2),
          painter_.rulerHeight() +
              (2 * static_cast<int>(timeline_.lineOf(event)) + 1) * painter_.lineHeight() / 2 -
              verticalScrollBar()->value()};
}

std::uint32_t TimelineWidget::eventAt(QPointF position) const {
  const int y = static_cast<int>(position.y()) - painter_.rulerHeight();
  return y < 0 ? kNoEvent
               : timeline_.eventAt((y + verticalScrollBar()->value()) / painter_.lineHeight(),
                                   position.x() - painter_.gutter());
}

void TimelineWidget::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  if (!painter_.paint(painter, verticalScrollBar()->value()))
    QMetaObject::invokeMethod(viewport(), "update", Qt::QueuedConnection);
}

void TimelineWidget::resizeEvent(QResizeEvent* /*event*/) {
  fitToSize();
  verticalScrollBar()->setValue(timeline_.selected == kNoEvent ? verticalScrollBar()->value() : 0);
  scrollToSelection();
}

void TimelineWidget::wheelEvent(QWheelEvent* event) {
  const double x = event->position().x() - painter_.gutter();
  const QPoint turn = event->angleDelta();
  if (x < 0 || event->modifiers().testFlag(Qt::ShiftModifier)) {
    verticalScrollBar()->setValue(verticalScrollBar()->value() - turn.y() * painter_.lineHeight() / 40);
  } else if (std::abs(turn.x()) > std::abs(turn.y())) {
    pan(-turn.x());
  } else {
    zoom(std::pow(1.4, turn.y() / 120.0), x);
  }
}

void TimelineWidget::mousePressEvent(QMouseEvent* event) {
  pressed_ = last_ = event->position();
  dragging_ = false;
}

void TimelineWidget::mouseMoveEvent(QMouseEvent* event) {
  dragging_ = dragging_ || (event->position() - pressed_).manhattanLength() > 4;
  if (!dragging_ || !timeline_.trace || event->buttons() == Qt::NoButton) return;
  if (event->buttons().testFlag(Qt::LeftButton)) {
    const auto xOf = [&](QPointF at) {
      return std::clamp(at.x() - painter_.gutter(), 0.0, timeline_.view.width);
    };
    setSpan(timeline_.view.between(std::min(xOf(pressed_), xOf(event->position())),
                                   std::max(xOf(pressed_), xOf(event->position()))));
  } else {
    const QPointF moved = last_ - event->position();
    pan(moved.x());
    verticalScrollBar()->setValue(verticalScrollBar()->value() + static_cast<int>(moved.y()));
  }
  last_ = event->position();
}

void TimelineWidget::mouseReleaseEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || !timeline_.trace) return;
  if (!dragging_) {
    timeline_.selected = eventAt(event->position());
    viewport()->update();
    if (timeline_.selected != kNoEvent) {
      emit eventChosen();
      return;
    }
    setSpan({});
  }
  emit spanChosen();
}

void TimelineWidget::mouseDoubleClickEvent(QMouseEvent* event) {
  mousePressEvent(event);
  dragging_ = true;  // so that its release only announces the span
  const std::uint32_t under = eventAt(event->position());
  if (under == kNoEvent) showAll();
  setSpan(under == kNoEvent ? std::nullopt : std::optional(reveal(under)));
}

void TimelineWidget::keyPressEvent(QKeyEvent* event) {
  const double width = timeline_.view.width;
  switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal:
      return zoom(1.6, width / 2);
    case Qt::Key_Minus:
      return zoom(1 / 1.6, width / 2);
    case Qt::Key_Left:
      return pan(-width / 8);
    case Qt::Key_Right:
      return pan(width / 8);
    case Qt::Key_Home:
      return showAll();
    default:
      QAbstractScrollArea::keyPressEvent(event);
  }
}

bool TimelineWidget::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const std::uint32_t under = eventAt(help->pos());
  QToolTip::showText(help->globalPos(),
                     under == kNoEvent ? QString() : plainTip(qt(timeline_.describe(under))), viewport(),
                     QRect(help->pos() - QPoint(3, 3), QSize(7, 7)));
  return true;
}

}  // namespace ks::ui
