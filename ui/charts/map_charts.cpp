#include "ui/charts/map_charts.h"

#include <qwt_scale_engine.h>
#include <qwt_transform.h>

#include <QPen>
#include <cmath>

#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

using Points = QVector<QPointF>;

// The reference lies wider underneath, so that it shows where the two agree.
template <class PointsOf>
void addBoth(Chart& chart, const std::string& variant, PointsOf pointsOf) {
  const std::string reference(kReference);
  chart.addLine(pointsOf(false), QPen(variantColour(reference), variant == reference ? 1.5 : 4), 0,
                qt(reference));
  if (variant != reference) chart.addLine(pointsOf(true), QPen(variantColour(variant), 1.5), 0, qt(variant));
}

// Linear round zero, and logarithmic in both tails.
class Asinh : public QwtTransform {
 public:
  double transform(double value) const override { return std::asinh(value); }
  double invTransform(double value) const override { return std::sinh(value); }
  QwtTransform* copy() const override { return new Asinh; }
};

void setAsinhAxis(Chart& chart, double reach) {
  auto* engine = new QwtLinearScaleEngine;
  engine->setTransformation(new Asinh);
  chart.setAxisScaleEngine(QwtPlot::xBottom, engine);
  QList<double> ticks{0};
  const int decades = static_cast<int>(std::log10(reach)) + 1;
  const int step = (decades + 1) / 2;
  for (int decade = (decades - 1) % step; decade < decades; decade += step)
    ticks << -std::pow(10, decade) << std::pow(10, decade);
  chart.setAxisScaleDiv(QwtPlot::xBottom, QwtScaleDiv(-reach, reach, {}, {}, ticks));
}

}  // namespace

void drawMatchingCurve(Chart& chart, const MapSet& set, double x, double y, const std::string& variant) {
  chart.restart(Chart::tr("Matching curve of (%1, %2)").arg(qRound(x)).arg(qRound(y)),
                Chart::tr("disparity, px"), Chart::tr("score"));
  addBoth(chart, variant, [&](bool ofKernel) {
    Points points;
    for (const double score : set.curveAt(x, y, ofKernel))
      points << QPointF(static_cast<double>(points.size()), score);
    return points;
  });
  const auto scores = set.curveAt(x, y, true);
  chart.setAxisScale(QwtPlot::xBottom, 0, static_cast<double>(std::max<std::size_t>(scores.size() - 1, 1)));
  if (const double truth = set.groundTruthAt(x, y); std::isfinite(truth)) {
    const auto [low, high] = std::ranges::minmax(scores);
    chart.addLine({{truth, low}, {truth, high}}, QPen(chart.ink(), 1.2, Qt::DashLine), 0,
                  Chart::tr("ground truth"));
  }
}

void drawErrorsByInput(Chart& chart, const MapSet& set, const std::string& variant) {
  chart.restart(Chart::tr("Largest error, by input"), Chart::tr("x + bias"), {});
  using Bin = MapAnnotations::ErrorBin;
  double reach = 1;
  double high = 1e-30;
  // Errors far under the largest tolerance are of no account, and lie on the chart's floor.
  constexpr double kRange = 1e-7;
  const auto widen = [](double& largest, double value) {
    if (std::isfinite(value)) largest = std::max(largest, value);
  };
  for (const bool ofKernel : {false, true}) {
    for (const Bin& bin : set.annotations(ofKernel).errorsByInput) {
      widen(reach, bin.input);
      widen(high, bin.maxError);
      widen(high, bin.maxTolerance);
    }
  }
  high = std::pow(10, std::ceil(std::log10(high)));
  const auto lineOf = [&](bool ofKernel, float Bin::* field) {
    Points points;
    for (const Bin& bin : set.annotations(ofKernel).errorsByInput) {
      if (const double value = bin.*field; !std::isnan(value))
        points << QPointF(bin.input, std::clamp(value, high * kRange, high));
    }
    return points;
  };
  addBoth(chart, variant, [&](bool ofKernel) { return lineOf(ofKernel, &Bin::maxError); });
  chart.addLine(lineOf(true, &Bin::maxTolerance), QPen(chart.ink(), 1.2, Qt::DashLine), 0,
                Chart::tr("tolerance"));
  setAsinhAxis(chart, reach);
  chart.setLogAxis(QwtPlot::yLeft, high * kRange, high);
  chart.setAxisMaxMajor(QwtPlot::yLeft, 4);
}

void drawRow(Chart& chart, const StoredMap& map, std::int64_t layer, std::int64_t row,
             const std::string& variant) {
  chart.restart(Chart::tr("Along row %1").arg(row * map.stride), Chart::tr("column"), {});
  addBoth(chart, variant, [&](bool ofKernel) {
    const Array& values = ofKernel ? map.kernel : map.reference;
    Points points;
    for (std::int64_t x = 0; x < values.dim(2); ++x) {
      const float value = values.values<float>()[(layer * values.dim(1) + row) * values.dim(2) + x];
      if (std::isfinite(value)) points << QPointF(static_cast<double>(x * map.stride), value);
    }
    return points;
  });
  chart.setAxisScale(QwtPlot::xBottom, 0, static_cast<double>(std::max<std::int64_t>(map.width - 1, 1)));
}

}  // namespace ks::ui
