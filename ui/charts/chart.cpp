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
#include <qwt_transform.h>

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
  explicit Labels(ChartModel::Axis axis) : axis_(std::move(axis)) {
    enableComponent(Backbone, false);
    enableComponent(Ticks, false);
    setSpacing(6);
  }
  QwtText label(double value) const override { return {qt(axis_.label(value)), QwtText::PlainText}; }

 private:
  ChartModel::Axis axis_;
};

class Asinh : public QwtTransform {
 public:
  double transform(double value) const override { return std::asinh(value); }
  double invTransform(double value) const override { return std::sinh(value); }
  QwtTransform* copy() const override { return new Asinh; }
};

QwtScaleEngine* engineFor(ChartModel::Axis::Scale scale) {
  if (scale == ChartModel::Axis::Scale::Log) return new QwtLogScaleEngine;
  auto* engine = new QwtLinearScaleEngine;
  if (scale == ChartModel::Axis::Scale::Asinh) engine->setTransformation(new Asinh);
  return engine;
}

QPointF pointOf(ChartModel::Point point) { return {point.x, point.y}; }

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

void Chart::setModel(const ChartModel& model) {
  detachItems();
  tips_.clear();
  shownTip_ = -1;
  canvas()->setAccessibleName(qt(model.title));
  QwtText title(qt(model.title + model.qualifier), QwtText::PlainText);
  title.setRenderFlags(static_cast<int>(Qt::AlignCenter) | Qt::TextWordWrap);
  setTitle(title);
  setAxis(xBottom, model.x);
  setAxis(yLeft, model.y);
  auto* grid = new QwtPlotGrid;
  grid->setMajorPen(QColor(128, 128, 128, 50));
  grid->enableY(model.y.rows.empty());
  grid->setZ(0);
  grid->attach(this);
  for (const auto& mark : model.marks) std::visit([this](const auto& each) { add(each); }, mark);
  for (const auto& [from, to, text, caseIndex] : model.tips) {
    const QRectF where(pointOf(from), pointOf(to));
    std::erase_if(tips_,
                  [&](const Tip& tip) { return tip.withValues && tip.where.topLeft() == where.topLeft(); });
    tips_.push_back({where, qt(text), caseIndex, false});
  }
  replot();
}

void Chart::setAxis(int id, const ChartModel::Axis& axis) {
  const int usualTicks = axis.scale == ChartModel::Axis::Scale::Log ? 9 : (isLow_ && id == yLeft ? 2 : 5);
  QStringList title{qt(axis.title)};
  for (const auto& line : describeFollowers(axis.followers)) title << qt(line);
  setAxisTitle(id, plain(title.join('\n'), font()));
  setAxisScaleEngine(id, engineFor(axis.scale));
  setAxisScaleDraw(id, new Labels(axis));
  setAxisMaxMajor(id, axis.maxTicks > 0 ? axis.maxTicks : usualTicks);
  QList<double> ticks(axis.ticks.begin(), axis.ticks.end());
  for (std::size_t row = 0; row < axis.rows.size(); ++row) ticks << static_cast<double>(row);
  if (!axis.rows.empty()) {
    setAxisScaleDiv(id, QwtScaleDiv(static_cast<double>(axis.rows.size()) - 0.4, -0.6, {}, {}, ticks));
  } else if (!axis.range) {
    setAxisAutoScale(id);
  } else if (ticks.isEmpty()) {
    setAxisScale(id, axis.range->low, axis.range->high);
  } else {
    setAxisScaleDiv(id, QwtScaleDiv(axis.range->low, axis.range->high, {}, {}, ticks));
  }
}

void Chart::setLow(bool low) {
  isLow_ = low;
  if (const auto side = low ? RightLegend : BottomLegend; plotLayout()->legendPosition() != side)
    insertLegend(new QwtLegend, side);
}

QColor Chart::colourOf(const ChartModel::Colour& colour) const {
  return withAlpha(colour.rgb ? toQt(*colour.rgb) : palette().color(QPalette::Text), colour.alpha);
}

void Chart::add(const ChartModel::Box& box) {
  auto* item = new QwtPlotShapeItem(plain(qt(box.legend), font()));
  item->setRect(QRectF(pointOf(box.from), pointOf(box.to)).normalized());
  item->setPen(box.hasDashedEdge ? QPen(colourOf({.alpha = 150}), 1, Qt::DashLine) : QPen(Qt::NoPen));
  item->setBrush(colourOf(box.colour));
  item->setLegendIconSize({10, 10});
  item->setItemAttribute(QwtPlotItem::Legend, !box.legend.empty());
  item->attach(this);
}

void Chart::add(const ChartModel::Line& line) {
  using Symbol = ChartModel::Line::Symbol;
  // In the order of ChartModel::Line's enumerators.
  constexpr std::array kPenStyles{Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::NoPen};
  constexpr std::array kSymbols{QwtSymbol::NoSymbol,  QwtSymbol::Ellipse,  QwtSymbol::Ellipse,
                                QwtSymbol::Rect,      QwtSymbol::Triangle, QwtSymbol::Diamond,
                                QwtSymbol::DTriangle, QwtSymbol::Star2,    QwtSymbol::RTriangle,
                                QwtSymbol::Hexagon,   QwtSymbol::LTriangle};
  QVector<QPointF> points;
  for (const auto point : line.points) points << pointOf(point);
  const QColor colour = colourOf(line.colour);
  auto* curve = new QwtPlotCurve(plain(qt(line.legend), font()));
  curve->setSamples(points);
  curve->setPen(QPen(colour, line.width, kPenStyles.at(static_cast<std::size_t>(line.style))));
  curve->setRenderHint(QwtPlotItem::RenderAntialiased);
  if (line.symbol == Symbol::None) {
    curve->setLegendAttribute(QwtPlotCurve::LegendShowLine);
    curve->setLegendIconSize({18, 8});
  } else {
    const bool isRing = line.symbol == Symbol::Ring;
    curve->setSymbol(
        new QwtSymbol(kSymbols.at(static_cast<std::size_t>(line.symbol)), isRing ? QBrush() : QBrush(colour),
                      isRing ? QPen(colour, 1.5) : QPen(Qt::NoPen), {line.symbolSize, line.symbolSize}));
    curve->setLegendAttribute(QwtPlotCurve::LegendShowSymbol);
  }
  curve->setItemAttribute(QwtPlotItem::Legend, !line.legend.empty());
  curve->attach(this);
  if (line.legend.empty()) return;
  for (const QPointF point : points) tips_.push_back({{point, QSizeF(0, 0)}, qt(line.legend), -1, true});
}

void Chart::add(const ChartModel::Label& label) {
  constexpr std::array kVertical{Qt::AlignVCenter, Qt::AlignTop, Qt::AlignBottom};
  auto* marker = new QwtPlotMarker;
  marker->setValue(pointOf(label.at));
  QwtText text = plain(qt(label.text), font());
  text.setColor(colourOf({}));
  marker->setLabel(text);
  marker->setLabelAlignment((label.isOnLeft ? Qt::AlignLeft : Qt::AlignRight) |
                            kVertical.at(static_cast<std::size_t>(label.vertical)));
  marker->setSpacing(7);
  marker->attach(this);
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

}  // namespace ks::ui
