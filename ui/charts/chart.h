#pragma once

#include <qwt_plot.h>

#include <QStringList>

namespace ks::ui {

/// A Qwt plot in the window's style, with the few kinds of mark that our charts are made of. All of its
/// text is plain. The mouse, or the arrow keys, bring up the marks' values.
class Chart : public QwtPlot {
  Q_OBJECT

 public:
  explicit Chart(const QString& name);

  /// Removes every mark, and makes both axes plain numbers again.
  void restart(const QString& title, const QString& xTitle, const QString& yTitle);
  /// Values are milliseconds, labelled with a fitting unit.
  void setTimeAxis(int axis, double low, double high, bool logarithmic);
  void setLogAxis(int axis, double low, double high);
  void setLabels(int axis, std::function<QString(double)> format);
  /// Names the rows 0, 1, ... of the y axis, from the top.
  void setRows(const QStringList& names);

  /// For a chart with little height: few values on the y axis, and the legend at the side.
  void setLow(bool low);

  /// A mark with a `legend` gets an entry under the chart.
  void addBox(const QRectF& box, const QColor& colour, const QString& legend = {});
  /// A box of the baseline's: faint, with a dashed edge.
  void addGhost(const QRectF& box, const QColor& colour, const QString& legend = {});
  /// A line with a legend tells its points' values by itself.
  void addLine(const QVector<QPointF>& points, const QPen& pen, int dotSize = 0, const QString& legend = {});
  /// In the variant's colour and shape.
  void addVariant(const std::string& variant, const QVector<QPointF>& points, bool joined);
  void addRing(QPointF at);
  /// On that side of the point.
  void addText(QPointF at, const QString& text, Qt::Alignment side = Qt::AlignRight | Qt::AlignVCenter);
  /// What is told of a box, or of a point. A click there chooses the row, if there is one.
  void addTip(const QRectF& where, const QString& text, int row = -1);
  QColor ink() const { return palette().color(QPalette::Text); }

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

  QRectF pixelsOf(const Tip& tip) const;
  /// -1 if none is near.
  int tipAt(QPointF position) const;
  void showTip(int tip);
  bool handleKey(int key);

  std::vector<Tip> tips_;
  int shownTip_ = -1;
  int shapes_ = 0;  ///< given to variants of the user's
};

/// The least and the most of some values.
struct Extent {
  double low = std::numeric_limits<double>::infinity();
  double high = 0;

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  /// Whether they span enough for a log axis.
  bool isWide() const { return low > 0 && high > 20 * low; }
  /// By a share of its length, on the axis that suits it.
  Extent padded(double share) const;
};

}  // namespace ks::ui
