#include "ui/views/trace_tab.h"

#include <qwt_plot_magnifier.h>
#include <qwt_plot_panner.h>

#include <QVBoxLayout>
#include <algorithm>
#include <array>

#include "ui/models/text.h"
#include "ui/views/style.h"

namespace ks::ui {
namespace {

// Above the phases lie the ranges of the run, the op and the variant.
constexpr int kPhaseDepth = 3;
constexpr std::size_t kMostRows = 16;
constexpr std::array<QRgb, 10> kPhaseColours{0xB0B6BF, 0x0072B2, 0xF0D442, 0x009E73, 0xD55E00,
                                             0xCC79A7, 0x56B4E9, 0x6A51A3, 0xE69F00, 0x4D5560};

}  // namespace

TraceTab::TraceTab() {
  auto* magnifier = new QwtPlotMagnifier(timeline_->canvas());
  magnifier->setAxisEnabled(QwtPlot::yLeft, false);
  magnifier->setWheelFactor(1.2);
  (new QwtPlotPanner(timeline_->canvas()))->setOrientations(Qt::Horizontal);
  auto* layout = new QVBoxLayout(this);
  layout->addWidget(timeline_, 1);
  layout->addWidget(mutedLabel(
      tr("The worker's NVTX ranges, on its own clock. Scroll to zoom and drag to pan. For API calls and GPU "
         "streams, start kernelscope under nsys: the same ranges are in the domain KernelScope."),
      true));
}

void TraceTab::present(const Run& run, const Case& row) {
  timeline_->restart(tr("Where the run's time went"), tr("since the run began"), {});
  std::vector<const Case*> shown;
  for (const auto& other : run.cases) {
    if (!other.ranges.empty() && (run.cases.size() <= kMostRows || other.group == row.group))
      shown.push_back(&other);
  }
  QStringList names;
  QStringList phases;
  const double start = shown.empty() ? 0 : shown.front()->startMs;
  double end = start + 1;
  for (const Case* other : shown) {
    const auto y = static_cast<double>(names.size());
    names << (other == &row ? "▸ " : "") +
                 qt((other->workload.empty() ? other->op : other->workload) + " " + other->variant);
    for (const auto& range : other->ranges) {
      if (range.depth != kPhaseDepth) continue;
      const QString phase = qt(range.name);
      const bool isNew = !phases.contains(phase);
      if (isNew) phases << phase;
      timeline_->addBox({QPointF(other->startMs + range.startMs, y - 0.32),
                         QPointF(other->startMs + range.endMs, y + 0.32)},
                        QColor::fromRgb(kPhaseColours.at(phases.indexOf(phase) % kPhaseColours.size())),
                        isNew ? phase : QString());
      end = std::max(end, other->startMs + range.endMs);
    }
  }
  timeline_->setRows(names);
  timeline_->setAxisMaxMajor(QwtPlot::xBottom, 10);
  timeline_->setTimeAxis(QwtPlot::xBottom, start, end + (end - start) / 50, false);
  timeline_->replot();
}

}  // namespace ks::ui
