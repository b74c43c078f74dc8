#pragma once

#include <QWidget>

#include "profiling/model/counters.h"

namespace ks::ui {

/// The traffic from the SMs through L1 and L2 to DRAM. A level is filled as far as it is busy.
class MemoryDiagram : public QWidget {
  Q_OBJECT

 public:
  MemoryDiagram();
  /// Hides itself if the values have no throughputs.
  void setValues(const CounterValues& values, const QColor& colour);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  struct Level {
    QString name, detail;
    std::optional<double> percent;
    /// Between it and the level before.
    std::optional<double> readBytes{}, writtenBytes{};
    bool isUndivided = false;  ///< `readBytes` has both directions
  };

  void paintLevel(QPainter& painter, const Level& level, const QRectF& box) const;
  void paintArrow(QPainter& painter, double bytes, QLineF line, bool isBothWays, Qt::Alignment side) const;

  std::vector<Level> levels_;
  QColor colour_;
  double mostBytes_ = 1;
};

}  // namespace ks::ui
