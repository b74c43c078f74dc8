#include "ui/views/scene_widget.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <cmath>
#include <utility>

#include "kernels/api/error.h"

namespace ks::ui {

SceneWidget::SceneWidget(std::unique_ptr<Scene> scene) : scene_(std::move(scene)) {
  setMinimumSize(80, 60);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMouseTracking(true);
}

void SceneWidget::setPaused(bool paused) {
  if (std::exchange(paused_, paused) == paused) return;
  for (QWidget* widget : QApplication::allWidgets()) {
    if (qobject_cast<SceneWidget*>(widget) != nullptr) widget->update();
  }
}

void SceneWidget::refresh() {
  stale_ = true;
  update();
}

void SceneWidget::paintEvent(QPaintEvent* /*event*/) {
  const QSize pixels = size() * devicePixelRatioF();
  stale_ = stale_ || picture_.size() != pixels;
  if (stale_ && !paused_ && failure_.isEmpty()) {
    try {
      stale_ = false;
      const Array image = scene_->render({pixels.width(), pixels.height()}, devicePixelRatioF());
      picture_ = QImage(image.data<std::uint8_t>(), pixels.width(), pixels.height(), 3L * pixels.width(),
                        QImage::Format_RGB888)
                     .convertToFormat(QImage::Format_RGB32);
    } catch (const MachineError& error) {
      failure_ = QString::fromUtf8(error.what());
    }
  }
  QPainter painter(this);
  if (failure_.isEmpty() && !stale_) {
    painter.drawImage(rect(), picture_);
  } else {
    painter.fillRect(rect(), palette().window());
    painter.drawText(rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     failure_.isEmpty() ? tr("Drawing waits until the GPU has been timed.") : failure_);
  }
}

void SceneWidget::mousePressEvent(QMouseEvent* event) {
  lastPosition_ = event->position();
  dragging_ = false;
}

void SceneWidget::mouseMoveEvent(QMouseEvent* event) {
  if (event->buttons() == Qt::NoButton) emit hovered(event->position());
  const QPointF moved = event->position() - lastPosition_;
  if (event->buttons() == Qt::NoButton ||
      (!dragging_ && moved.manhattanLength() < QApplication::startDragDistance() / 2.0))
    return;
  dragging_ = true;
  lastPosition_ = event->position();
  scene_->drag(viewSize(), moved.x(), moved.y(),
               event->buttons() != Qt::LeftButton || event->modifiers() == Qt::ShiftModifier);
  emit viewMoved();
}

void SceneWidget::mouseReleaseEvent(QMouseEvent* event) {
  if (!dragging_ && event->button() == Qt::LeftButton) emit clicked(event->position());
}

void SceneWidget::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
  dragging_ = true;  // so that the release is no click in the view that has just moved
  scene_->resetView();
  emit viewMoved();
}

void SceneWidget::wheelEvent(QWheelEvent* event) {
  scene_->zoom(viewSize(), event->position().x(), event->position().y(),
               std::pow(1.25, event->angleDelta().y() / 120.0));
  emit viewMoved();
}

void linkViews(const QList<SceneWidget*>& widgets) {
  for (auto* moved : widgets) {
    for (auto* follower : widgets)
      QObject::connect(moved, &SceneWidget::viewMoved, follower, &SceneWidget::refresh);
  }
}

}  // namespace ks::ui
