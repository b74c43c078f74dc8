#include "ui/window/dock_fitter.h"

#include <QEvent>
#include <numeric>

namespace ks::ui {

DockFitter::DockFitter(QMainWindow* window, std::vector<Dock> docks, const QList<QWidget*>& watched)
    : QObject(window), window_(window), docks_(std::move(docks)) {
  settling_.setSingleShot(true);
  connect(&settling_, &QTimer::timeout, this, &DockFitter::fit);
  for (QWidget* widget : watched) widget->installEventFilter(this);
  window->installEventFilter(this);
}

void DockFitter::fitAgain() {
  fitted_.clear();
  settling_.start(0);
}

bool DockFitter::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::LayoutRequest || event->type() == QEvent::Resize) settling_.start(0);
  return false;
}

void DockFitter::fit() {
  QList<QDockWidget*> column;
  QList<int> heights;
  int available = 0;
  for (const auto& [dock, wantedHeight] : docks_) {
    if (!dock->isVisible() || dock->isFloating() || window_->dockWidgetArea(dock) != Qt::LeftDockWidgetArea ||
        !window_->tabifiedDockWidgets(dock).empty())
      continue;
    column << dock;
    heights << wantedHeight() + dock->height() - dock->widget()->height();
    available += dock->height();
  }
  const QList<int> state = heights + QList{window_->height()};
  if (column.size() < 2 || std::exchange(fitted_, state) == state) return;
  // Where they do not all fit, the tallest gives way first.
  const auto spareOf = [&](qsizetype dock) {
    return heights[dock] - column[dock]->minimumSizeHint().height();
  };
  for (int excess = std::reduce(heights.begin(), heights.end()) - available; excess > 0; --excess) {
    qsizetype tallest = 0;
    for (qsizetype dock = 1; dock < column.size(); ++dock)
      tallest = spareOf(dock) > spareOf(tallest) ? dock : tallest;
    --heights[tallest];
  }
  heights.back() += available - std::reduce(heights.begin(), heights.end());
  window_->resizeDocks(column, heights, Qt::Vertical);
}

}  // namespace ks::ui
