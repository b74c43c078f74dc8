#include "ui/widgets/scene_widget.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QPointer>
#include <QThread>
#include <QTimer>
#include <cmath>
#include <utility>

#include "ui/models/job.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {

SceneWidget::SceneWidget(std::unique_ptr<Scene> scene) : scene_(std::move(scene)) {
  setMinimumSize(80, 60);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setAttribute(Qt::WA_Hover);  // for overlays
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
}

void SceneWidget::setPaused(bool paused) {
  if (std::exchange(paused_, paused) != paused) updateAll();
}

void SceneWidget::updateAll() {
  for (QWidget* widget : QApplication::allWidgets()) {
    if (qobject_cast<SceneWidget*>(widget) != nullptr) widget->update();
  }
}

void SceneWidget::refresh() {
  stale_ = true;
  update();
}

void SceneWidget::expire(std::chrono::milliseconds grace) {
  const auto drop = [this, subject = ++subject_] {
    if (pictured_ >= subject) return;
    picture_ = {};
    update();
  };
  if (grace.count() > 0 && isVisible()) {
    QTimer::singleShot(grace, this, drop);
  } else {
    drop();
  }
  refresh();
}

void SceneWidget::resetView() {
  scene_->resetView();
  emit viewMoved();
}

bool SceneWidget::wantsFrame() const {
  return isVisible() && !visibleRegion().isEmpty() && !paused_ && failure_.isEmpty() &&
         (isStale() || (!whole_ && !anyDragged_));
}

// One at a time, so that views which come faster than frames are passed over.
void SceneWidget::askForFrame() {
  if (rendering_ || !wantsFrame()) return;
  rendering_ = true;
  stale_ = false;
  asked_ = size() * devicePixelRatioF();
  const auto deliver = [self = QPointer(this), pixels = asked_, ratio = devicePixelRatioF(),
                        subject = subject_](const Frame& frame, const std::string& failure) {
    QImage image;
    if (failure.empty())
      image = QImage(frame.pixels.data<std::uint8_t>(), pixels.width(), pixels.height(), 3L * pixels.width(),
                     QImage::Format_RGB888)
                  .convertToFormat(QImage::Format_RGB32);
    image.setDevicePixelRatio(ratio);
    QMetaObject::invokeMethod(qApp,
                              [self, image, failure, subject, whole = frame.whole, points = frame.points] {
                                if (self.isNull()) return;
                                self->rendering_ = false;
                                if (subject == self->subject_) {
                                  self->picture_ = image;
                                  self->pictured_ = subject;
                                }
                                self->failure_ = qt(failure);
                                self->whole_ = whole;
                                self->pointsDrawn_ = points;
                                self->askForFrame();
                                self->update();
                              });
  };
  scene_->render({asked_.width(), asked_.height()}, devicePixelRatioF(), deliver);
}

void SceneWidget::paintEvent(QPaintEvent* /*event*/) {
  askForFrame();
  QPainter painter(this);
  if (!failure_.isEmpty() || (paused_ && isStale())) {
    painter.fillRect(rect(), palette().alternateBase());
    painter.setPen(palette().placeholderText().color());
    painter.drawText(rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     failure_.isEmpty()
                         ? tr("Drawing waits until the GPU has been timed.")
                         : tr("No picture: %1.\nTables, charts and traces still work.").arg(failure_));
    return;
  }
  const QSizeF margin = (QSizeF(size()) - picture_.deviceIndependentSize()) / 2;
  if (picture_.size() != size() * devicePixelRatioF()) painter.fillRect(rect(), toQt(kBackground));
  painter.drawImage(QPoint(static_cast<int>(margin.width()), static_cast<int>(margin.height())), picture_);
  painter.setRenderHint(QPainter::Antialiasing);
  if (overlay_) overlay_(painter);
  if (!hasFocus() || !byKeys_) return;
  painter.setPen(QPen(palette().highlight(), 4));
  painter.setBrush(Qt::NoBrush);
  painter.drawRect(rect());
  painter.translate(QRectF(rect()).center());
  for (const auto& pen : {QPen(Qt::black, 3), QPen(Qt::white, 1)}) {
    painter.setPen(pen);
    painter.drawLines(QList<QLine>{{-12, 0, -4, 0}, {4, 0, 12, 0}, {0, -12, 0, -4}, {0, 4, 0, 12}});
  }
}

void SceneWidget::mousePressEvent(QMouseEvent* event) {
  lastPosition_ = event->position();
  dragging_ = byKeys_ = false;
}

void SceneWidget::mouseMoveEvent(QMouseEvent* event) {
  if (event->buttons() == Qt::NoButton) emit hovered(event->position());
  const QPointF moved = event->position() - lastPosition_;
  if (event->buttons() == Qt::NoButton ||
      (!dragging_ && moved.manhattanLength() < QApplication::startDragDistance() / 2.0))
    return;
  dragging_ = anyDragged_ = true;
  lastPosition_ = event->position();
  scene_->drag(viewSize(), moved.x(), moved.y(),
               event->buttons() != Qt::LeftButton || event->modifiers() == Qt::ShiftModifier);
  emit viewMoved();
}

void SceneWidget::mouseReleaseEvent(QMouseEvent* event) {
  if (std::exchange(anyDragged_, false)) updateAll();
  if (!dragging_ && event->button() == Qt::LeftButton) emit clicked(event->position());
  if (!dragging_ && event->button() == Qt::RightButton) showMenu(event->position().toPoint());
}

void SceneWidget::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
  dragging_ = true;  // so that the release is no click in the view that has just moved
  resetView();
}

void SceneWidget::wheelEvent(QWheelEvent* event) {
  scene_->zoom(viewSize(), event->position().x(), event->position().y(),
               std::pow(1.25, event->angleDelta().y() / 120.0));
  emit viewMoved();
}

void SceneWidget::keyPressEvent(QKeyEvent* event) {
  constexpr double kStep = 16;
  const QPointF middle = QRectF(rect()).center();
  const int key = event->key();
  const auto along = [&](int less, int more) { return key == less ? kStep : (key == more ? -kStep : 0); };
  if (key >= Qt::Key_Left && key <= Qt::Key_Down) {
    scene_->drag(viewSize(), along(Qt::Key_Left, Qt::Key_Right), along(Qt::Key_Up, Qt::Key_Down),
                 event->modifiers().testFlag(Qt::ShiftModifier));
  } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
    scene_->zoom(viewSize(), middle.x(), middle.y(), key == Qt::Key_Minus ? 0.8 : 1.25);
  } else if (key == Qt::Key_Home) {
    scene_->resetView();
  } else if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space) {
    emit clicked(middle);
  } else {
    return QWidget::keyPressEvent(event);
  }
  byKeys_ = true;
  emit viewMoved();
  emit hovered(middle);
}

// The right button's comes with its release, since it may yet begin a drag.
void SceneWidget::contextMenuEvent(QContextMenuEvent* event) {
  if (event->reason() != QContextMenuEvent::Mouse) showMenu(rect().center());
}

void SceneWidget::focusInEvent(QFocusEvent* event) {
  byKeys_ = event->reason() == Qt::TabFocusReason || event->reason() == Qt::BacktabFocusReason;
  update();
}

void SceneWidget::showMenu(QPoint position) { popUp(this, actions(), position); }

void linkViews(const QList<SceneWidget*>& widgets) {
  for (auto* moved : widgets) {
    for (auto* follower : widgets)
      QObject::connect(moved, &SceneWidget::viewMoved, follower, &SceneWidget::refresh);
  }
}

void expirePictures(const QWidget& widget, std::chrono::milliseconds grace) {
  for (SceneWidget* view : widget.findChildren<SceneWidget*>()) view->expire(grace);
}

void waitForPictures(const QWidget& widget) {
  // Twice in a row, since a layout or a first frame may still be queued.
  for (int idle = 0; idle < 2;) {
    QApplication::processEvents();
    const bool busy = std::ranges::any_of(widget.findChildren<Job*>(Job::kPicture), &Job::running) ||
                      std::ranges::any_of(widget.findChildren<SceneWidget*>(), &SceneWidget::busy);
    idle = busy ? 0 : idle + 1;
    if (busy) QThread::msleep(1);
  }
}

}  // namespace ks::ui
