#pragma once

#include <qwt_plot.h>

#include <QStringList>

namespace ks::ui {

/// A Qwt plot in the window's style, with the few kinds of mark that our charts are made of. All of its
/// text is plain.
class Chart : public QwtPlot {
 public:
  explicit Chart(const QString& name);

  /// Removes every mark, and makes both axes plain numbers again.
  void restart(const QString& title, const QString& xTitle, const QString& yTitle);
  /// Values are milliseconds, labelled with a fitting unit.
  void setTimeAxis(int axis, double low, double high, bool logarithmic);
  void setLogAxis(int axis, double low, double high);
  /// Names the rows 0, 1, ... of the y axis, from the top.
  void setRows(const QStringList& names);

  /// For a chart with little height: few values on the y axis, and the legend at the side.
  void setLow(bool low);

  /// A mark with a `legend` gets an entry under the chart.
  void addBox(const QRectF& box, const QColor& colour, const QString& legend = {});
  void addLine(const QVector<QPointF>& points, const QPen& pen, int dotSize = 0, const QString& legend = {});
  /// To the right of the point.
  void addText(QPointF at, const QString& text);
};

}  // namespace ks::ui
