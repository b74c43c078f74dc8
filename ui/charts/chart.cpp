#include "ui/charts/chart.h"

#include <qwt_legend.h>
#include <qwt_plot_canvas.h>
#include <qwt_plot_curve.h>
#include <qwt_plot_grid.h>
#include <qwt_plot_layout.h>
#include <qwt_plot_marker.h>
#include <qwt_plot_shapeitem.h>
#include <qwt_scale_draw.h>
#include <qwt_scale_engine.h>
#include <qwt_scale_map.h>
#include <qwt_scale_widget.h>
#include <qwt_symbol.h>
#include <qwt_text.h>
#include <qwt_text_label.h>

#include <QKeyEvent>
#include <QToolTip>
#include <cmath>
#include <functional>

#include "ui/models/text.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/saver.h"
#include "ui/widgets/style.h"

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
  if (milliseconds >= 999.9999) return number(milliseconds / 1000) + " s";
  if (milliseconds == 0) return "0";
  return milliseconds >= 0.9999999 ? number(milliseconds) + " ms" : number(milliseconds * 1000) + " µs";
}

}  // namespace

Chart::Chart(const QString& name) {
  setObjectName(name);
  auto* paper = new QwtPlotCanvas;
  paper->setFrameStyle(QFrame::NoFrame);
  paper->setCursor(Qt::ArrowCursor);
  paper->setMouseTracking(true);
  paper->setFocusPolicy(Qt::TabFocus);
  paper->setFocusIndicator(QwtPlotCanvas::CanvasFocusIndicator);
  paper->setBackgroundRole(QPalette::Base);
  setCanvas(paper);
  setContextMenuPolicy(Qt::ActionsContextMenu);
  addAction(icon("picture"), tr("&Save this chart as PNG or SVG…"), this,
            [this] { Saver::of(this).savePicture(this); });
  setContentsMargins(0, 4, 14, 0);
  titleLabel()->setFont(QFont(font().family(), font().pointSize(), QFont::Bold));
  setMinimumSize(200, 120);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  insertLegend(new QwtLegend, BottomLegend);
  axisWidget(xBottom)->setMinBorderDist(16, 16);
  axisWidget(yLeft)->setMinBorderDist(8, 8);  // half a label, for a tick at the very end
  for (const int axis : {xBottom, yLeft}) setAxisFont(axis, font());
}

void Chart::restart(const QString& title, const QString& xTitle, const QString& yTitle) {
  detachItems();
  tips_.clear();
  shownTip_ = -1;
  shapes_ = 0;
  canvas()->setAccessibleName(title);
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
  setLabels(axis, duration);
  if (logarithmic) {
    setLogAxis(axis, low, high);
  } else {
    setAxisScale(axis, low, high);
  }
}

void Chart::setLabels(int axis, std::function<QString(double)> format) {
  setAxisScaleDraw(axis, new Labels(std::move(format)));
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

void Chart::addGhost(const QRectF& box, const QColor& colour, const QString& legend) {
  addBox(box, withAlpha(colour, 55), legend);
  static_cast<QwtPlotShapeItem*>(itemList(QwtPlotItem::Rtti_PlotShape).back())
      ->setPen(QPen(withAlpha(ink(), 150), 1, Qt::DashLine));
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
  if (legend.isEmpty()) return;
  for (const QPointF point : points) tips_.push_back({{point, QSizeF(0, 0)}, legend, -1, true});
}

void Chart::addVariant(const std::string& variant, const QVector<QPointF>& points, bool joined) {
  const std::map<std::string, QwtSymbol::Style> builtIn{{"reference", QwtSymbol::Rect},
                                                        {"cuda-basic", QwtSymbol::Triangle},
                                                        {"cuda", QwtSymbol::Ellipse},
                                                        {"cpu", QwtSymbol::Diamond}};
  constexpr std::array kOthers{QwtSymbol::DTriangle, QwtSymbol::Star2, QwtSymbol::RTriangle,
                               QwtSymbol::Hexagon, QwtSymbol::LTriangle};
  const auto shape = builtIn.contains(variant) ? builtIn.at(variant) : kOthers.at(shapes_++ % kOthers.size());
  const int size = shape == QwtSymbol::Rect || shape == QwtSymbol::Ellipse ? 9 : 12;
  addLine(points, QPen(variantColour(variant), 2, joined ? Qt::SolidLine : Qt::NoPen), size, qt(variant));
  static_cast<QwtPlotCurve*>(itemList(QwtPlotItem::Rtti_PlotCurve).back())
      ->setSymbol(new QwtSymbol(shape, variantColour(variant), QPen(Qt::NoPen), {size, size}));
}

void Chart::addRing(QPointF at) {
  auto* marker = new QwtPlotMarker;
  marker->setValue(at);
  marker->setSymbol(new QwtSymbol(QwtSymbol::Ellipse, Qt::NoBrush, QPen(ink(), 1.5), {21, 21}));
  marker->setRenderHint(QwtPlotItem::RenderAntialiased);
  marker->attach(this);
}

void Chart::addText(QPointF at, const QString& text, Qt::Alignment side) {
  auto* marker = new QwtPlotMarker;
  marker->setValue(at);
  QwtText label = plain(text, font());
  label.setColor(ink());
  marker->setLabel(label);
  marker->setLabelAlignment(side);
  marker->setSpacing(7);
  marker->attach(this);
}

void Chart::addTip(const QRectF& where, const QString& text, int row) {
  std::erase_if(tips_,
                [&](const Tip& tip) { return tip.withValues && tip.where.topLeft() == where.topLeft(); });
  tips_.push_back({where, text, row, false});
}

QRectF Chart::pixelsOf(const Tip& tip) const {
  const auto pixelOf = [&](QPointF at) {
    return QPointF(transform(xBottom, at.x()), transform(yLeft, at.y()));
  };
  return QRectF(pixelOf(tip.where.topLeft()), pixelOf(tip.where.bottomRight())).normalized();
}

int Chart::tipAt(QPointF position) const {
  const QwtScaleMap across = canvasMap(xBottom);
  const QwtScaleMap up = canvasMap(yLeft);
  const auto gap = [](double at, double a, double b) {
    return std::max({std::min(a, b) - at, at - std::max(a, b), 0.0});
  };
  int nearest = -1;
  double least = 16;
  for (const Tip& tip : tips_) {
    const double away =
        std::hypot(gap(position.x(), across.transform(tip.where.left()), across.transform(tip.where.right())),
                   gap(position.y(), up.transform(tip.where.top()), up.transform(tip.where.bottom())));
    if (away >= least || std::isnan(away)) continue;
    least = away;
    nearest = static_cast<int>(&tip - tips_.data());
  }
  return nearest;
}

void Chart::showTip(int tip) {
  shownTip_ = tip;
  if (tip < 0) return QToolTip::hideText();
  const Tip& shown = tips_.at(tip);
  const auto valueOn = [&](int axis, double value) {
    const double rounded = value == std::floor(value) ? value : QString::number(value, 'g', 4).toDouble();
    return (axisTitle(axis).text() + " " + axisScaleDraw(axis)->label(rounded).text()).trimmed();
  };
  const QString text = shown.withValues ? QString("%1\n%2\n%3")
                                              .arg(shown.text, valueOn(xBottom, shown.where.x()),
                                                   valueOn(yLeft, shown.where.y()))
                                        : shown.text;
  canvas()->setAccessibleDescription(text);
  const QRectF place = pixelsOf(shown);
  QToolTip::showText(canvas()->mapToGlobal(QPointF(place.right(), place.center().y())).toPoint(),
                     plainTip(text).replace("pre-wrap", "pre"), canvas());
}

bool Chart::handleKey(int key) {
  const auto count = static_cast<int>(tips_.size());
  if (count > 0 && key >= Qt::Key_Left && key <= Qt::Key_Down) {
    showTip(key >= Qt::Key_Right ? (shownTip_ + 1) % count : (std::max(shownTip_, 0) + count - 1) % count);
    return true;
  }
  if (key != Qt::Key_Return || shownTip_ < 0 || tips_[shownTip_].row < 0) return false;
  emit rowChosen(tips_[shownTip_].row);
  return true;
}

bool Chart::eventFilter(QObject* watched, QEvent* event) {
  if (watched != canvas()) return QwtPlot::eventFilter(watched, event);
  if (event->type() == QEvent::KeyPress && handleKey(static_cast<QKeyEvent*>(event)->key())) return true;
  if (event->type() == QEvent::MouseMove || event->type() == QEvent::MouseButtonRelease) {
    const auto* mouse = static_cast<QMouseEvent*>(event);
    showTip(tipAt(mouse->position()));
    if (mouse->button() == Qt::LeftButton) handleKey(Qt::Key_Return);
  }
  return QwtPlot::eventFilter(watched, event);
}

Extent Extent::padded(double share) const {
  if (isWide()) return {low / std::pow(high / low, share), high * std::pow(high / low, share)};
  const double margin = std::max(high - low, high / 100) * share;
  return {std::max(low - margin, 0.0), high + margin};
}

}  // namespace ks::ui
