#pragma once

#include <qwt_plot.h>

#include "profiling/report/chart.h"

namespace ks::ui {

/// Draws a ChartModel with Qwt, in the window's style. The mouse, or the arrow keys, bring up its tips.
class Chart : public QwtPlot {
  Q_OBJECT

 public:
  explicit Chart(const QString& name);

  void setModel(const ChartModel& model);
  /// For a chart with little height: few values on the y axis, and the legend at the side.
  void setLow(bool low);

  bool eventFilter(QObject* watched, QEvent* event) override;

 signals:
  void rowChosen(int row);

 private:
  struct Tip {
    QRectF where;
    QString text;
    int row;
    bool withValues;
  };

  void setAxis(int id, const ChartModel::Axis& axis);
  void add(const ChartModel::Box& box);
  void add(const ChartModel::Line& line);
  void add(const ChartModel::Label& label);
  QColor colourOf(const ChartModel::Colour& colour) const;
  QRectF pixelsOf(const Tip& tip) const;
  /// -1 if none is near.
  int tipAt(QPointF position) const;
  void showTip(int tip);
  bool handleKey(int key);

  std::vector<Tip> tips_;
  int shownTip_ = -1;
  bool isLow_ = false;
};

}  // namespace ks::ui
