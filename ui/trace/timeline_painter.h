#pragma once

#include <QCache>
#include <QPainter>
#include <QWidget>

#include "ui/models/timeline.h"

namespace ks::ui {

/// Paints a timeline into a widget: a ruler, and under it lines with their titles in a gutter.
class TimelinePainter {
 public:
  TimelinePainter(const Timeline& timeline, const QWidget& paper) : timeline_(timeline), paper_(paper) {}

  int gutter() const { return 23 * paper_.fontMetrics().averageCharWidth(); }
  int lineHeight() const { return paper_.fontMetrics().height() + 2; }
  int rulerHeight() const { return lineHeight() + 4; }

  /// False if some labels were left for the next time, so that this one stays quick.
  bool paint(QPainter& painter, int scrolled);
  /// For another trace.
  void forgetLabels() { labels_.clear(); }

 private:
  QRect spanBox() const;
  void paintBackground(QPainter& painter, QRect span) const;
  void paintRuler(QPainter& painter) const;
  void paintTitle(QPainter& painter, std::size_t line, int y, bool isFirst) const;
  void paintPiece(QPainter& painter, const Piece& piece, int y);
  void paintThinBoxes(QPainter& painter, int y);
  void paintSelection(QPainter& painter, int scrolled) const;
  const QPixmap* labelOf(const Event& event);

  const Timeline& timeline_;
  const QWidget& paper_;
  /// Laying text out is what costs, so each name is drawn once. In bytes.
  QCache<std::uint32_t, QPixmap> labels_{64 << 20};
  /// During one paint. Asking the font for each box would cost more than filling it.
  int labelsLeft_ = 0, gutter_ = 0, lineHeight_ = 0;
  /// One line of pixels, which gathers a row's boxes that are too thin for a label: there can be hundreds.
  QImage thin_;
  bool hasThin_ = false;
};

}  // namespace ks::ui
