#include "ui/views/chart.h"

#include <qwt_legend.h>
#include <qwt_plot_canvas.h>
#include <qwt_plot_curve.h>
#include <qwt_plot_grid.h>
#include <qwt_plot_layout.h>
#include <qwt_plot_marker.h>
#include <qwt_plot_shapeitem.h>
#include <qwt_scale_draw.h>
#include <qwt_scale_engine.h>
#include <qwt_symbol.h>
#include <qwt_text.h>
#include <qwt_text_label.h>

#include <functional>

namespace ks::ui {
namespace {

QwtText plain(const QString& text, const QFont& font) {
  QwtText result(text, QwtText::PlainText);
  result.setFont(font);
  return result;
}

class Labels : public QwtScaleDraw {
 public:
  explicit Labels(std::function<QString(double)> format) : format_(std::move(format)) {
    enableComponent(Backbone, false);
    enableComponent(Ticks, false);
    setSpacing(6);
  }
  QwtText label(double value) const override { return {format_(value), QwtText::PlainText}; }

 private:
  std::function<QString(double)> format_;
};

QString number(double value) { return QString::number(value, 'g', 7); }

QString duration(double milliseconds) {
  if (milliseconds >= 1000) return number(milliseconds / 1000) + " s";
  return milliseconds >= 1 || milliseconds == 0 ? number(milliseconds) + " ms"
                                                : number(milliseconds * 1000) + " µs";
}

}  // namespace

Chart::Chart(const QString& name) {
  setObjectName(name);
  auto* paper = new QwtPlotCanvas;
  paper->setFrameStyle(QFrame::NoFrame);
  paper->setCursor(Qt::ArrowCursor);
  setCanvas(paper);
  setCanvasBackground(palette().base());
  setContentsMargins(0, 4, 14, 0);
  titleLabel()->setFont(QFont(font().family(), font().pointSize(), QFont::Bold));
  setMinimumSize(200, 120);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  insertLegend(new QwtLegend, BottomLegend);
  for (const int axis : {xBottom, yLeft}) setAxisFont(axis, font());
}

void Chart::restart(const QString& title, const QString& xTitle, const QString& yTitle) {
  detachItems();
  setTitle(QwtText(title, QwtText::PlainText));
  setAxisTitle(xBottom, plain(xTitle, font()));
  setAxisTitle(yLeft, plain(yTitle, font()));
  for (const int axis : {xBottom, yLeft}) {
    setAxisScaleEngine(axis, new QwtLinearScaleEngine);
    setAxisScaleDraw(axis, new Labels(number));
    setAxisMaxMajor(axis, 5);
    setAxisAutoScale(axis);
  }
  auto* grid = new QwtPlotGrid;
  grid->setMajorPen(QColor(128, 128, 128, 50));
  grid->setZ(0);
  grid->attach(this);
}

void Chart::setTimeAxis(int axis, double low, double high, bool logarithmic) {
  setAxisScaleDraw(axis, new Labels(duration));
  if (logarithmic) {
    setLogAxis(axis, low, high);
  } else {
    setAxisScale(axis, low, high);
  }
}

void Chart::setLogAxis(int axis, double low, double high) {
  setAxisScaleEngine(axis, new QwtLogScaleEngine);
  setAxisMaxMajor(axis, 9);
  setAxisScale(axis, low, high);
}

void Chart::setRows(const QStringList& names) {
  QList<double> ticks;
  for (int row = 0; row < names.size(); ++row) ticks << row;
  setAxisScaleDraw(yLeft, new Labels([names](double row) { return names.value(qRound(row)); }));
  setAxisScaleDiv(yLeft, QwtScaleDiv(static_cast<double>(names.size()) - 0.4, -0.6, {}, {}, ticks));
  for (auto* grid : itemList(QwtPlotItem::Rtti_PlotGrid)) static_cast<QwtPlotGrid*>(grid)->enableY(false);
}

void Chart::setLow(bool low) {
  if (low) setAxisMaxMajor(yLeft, 2);
  if (const auto side = low ? RightLegend : BottomLegend; plotLayout()->legendPosition() != side)
    insertLegend(new QwtLegend, side);
}

void Chart::addBox(const QRectF& box, const QColor& colour, const QString& legend) {
  auto* item = new QwtPlotShapeItem(plain(legend, font()));
  item->setRect(box.normalized());
  item->setPen(QPen(Qt::NoPen));
  item->setBrush(colour);
  item->setLegendIconSize({10, 10});
  item->setItemAttribute(QwtPlotItem::Legend, !legend.isEmpty());
  item->attach(this);
}

void Chart::addLine(const QVector<QPointF>& points, const QPen& pen, int dotSize, const QString& legend) {
  auto* curve = new QwtPlotCurve(plain(legend, font()));
  curve->setSamples(points);
  curve->setPen(pen);
  curve->setRenderHint(QwtPlotItem::RenderAntialiased);
  if (dotSize > 0)
    curve->setSymbol(new QwtSymbol(QwtSymbol::Ellipse, pen.color(), QPen(Qt::NoPen), {dotSize, dotSize}));
  curve->setLegendAttribute(dotSize > 0 ? QwtPlotCurve::LegendShowSymbol : QwtPlotCurve::LegendShowLine);
  if (dotSize == 0) curve->setLegendIconSize({18, 8});
  curve->setItemAttribute(QwtPlotItem::Legend, !legend.isEmpty());
  curve->attach(this);
}

void Chart::addText(QPointF at, const QString& text) {
  auto* marker = new QwtPlotMarker;
  marker->setValue(at);
  QwtText label = plain(text, font());
  label.setColor(palette().color(QPalette::Text));
  marker->setLabel(label);
  marker->setLabelAlignment(Qt::AlignRight | Qt::AlignVCenter);
  marker->setSpacing(7);
  marker->attach(this);
}

}  // namespace ks::ui
