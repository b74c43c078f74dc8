#include "ui/views/picks_view.h"

#include <QBoxLayout>
#include <algorithm>
#include <cmath>

#include "profiling/run/wording.h"
#include "ui/models/pictures.h"
#include "ui/models/text.h"
#include "ui/views/style.h"

namespace ks::ui {
namespace {

constexpr Rgb kPick{255, 176, 46};
constexpr Rgb kOnlyReference{70, 190, 255};
constexpr Rgb kOnlyKernel{255, 50, 110};
constexpr Rgb kFirstBad{60, 230, 60};

QString key(Rgb colour, const QString& meaning) {
  return QString("<span style='color:%1'>●</span>&nbsp;%2 &nbsp; ").arg(toQt(colour).name(), meaning);
}

QString count(std::int64_t number) { return qt(formatCount(number)); }

}  // namespace

PicksView::PicksView() : legend_(new QLabel) {
  legend_->setObjectName("picks-legend");
  legend_->setTextFormat(Qt::RichText);
  legend_->setMinimumWidth(1);
  auto* panels = new QHBoxLayout;
  panels->setSpacing(10);
  for (auto* panel : {reference_.panel, kernel_.panel, difference_.panel}) panels->addWidget(panel, 1);
  linkViews({reference_.panel->view(), kernel_.panel->view(), difference_.panel->view()});
  auto* footer = new QHBoxLayout;
  footer->addWidget(legend_);
  QLabel* hint = mutedLabel(tr("Drag to turn, right-drag to pan, scroll to zoom, double-click to fit"));
  hint->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  hint->setAlignment(Qt::AlignRight);
  footer->addWidget(hint, 1);
  auto* layout = new QVBoxLayout(this);
  layout->addLayout(panels, 1);
  layout->addLayout(footer);
}

void PicksView::present(const Run& run, const Case& reference, const Case& kernel) {
  const Picks picks = Picks::load(run, reference, kernel);
  if (picks.cloud != cloud_) *orbit_ = Orbit::fitting(cloud_ = picks.cloud);
  const auto z = coordinatesAlong(cloud_, 2);
  const ColourMap heights{Ramp::Height, percentile(z, 0.02), percentile(z, 0.98)};
  const float size = std::clamp(200 / std::sqrt(static_cast<float>(picks.reference.dim(0) + 1)), 2.5F, 9.0F);
  const Dots missed{picks.onlyReference, kOnlyReference, size + 1.5F};
  const Dots extra{picks.onlyKernel, kOnlyKernel, size + 1.5F};
  const Dots firstBad{picks.firstBad, kFirstBad, size + 7, /*inFront=*/true};

  reference_.scene->show(cloud_, heights, {{picks.reference, kPick, size}, missed});
  reference_.panel->describe(tr("Reference"), heights, {}, tr("height"));
  kernel_.panel->setVisible(!kernel.isReference());
  if (!kernel.isReference()) {
    kernel_.scene->show(cloud_, heights, {{picks.kernel, kPick, size}, extra, firstBad});
    kernel_.panel->describe(tr("Kernel: %1").arg(qt(kernel.variant)), heights, {}, tr("height"));
  }
  const bool differs = picks.stepsThatDiffer > 0;
  difference_.panel->setVisible(differs);
  QString legend = key(kPick, tr("%1 picked").arg(count(picks.reference.dim(0))));
  if (differs) {
    difference_.scene->show(cloud_, heights, {missed, extra, firstBad});
    difference_.panel->describe(tr("Difference: %1 steps").arg(count(picks.stepsThatDiffer)));
    legend += key(kOnlyReference, tr("%1 only in the reference").arg(count(picks.onlyReference.dim(0)))) +
              key(kOnlyKernel, tr("%1 only in the kernel").arg(count(picks.onlyKernel.dim(0))));
    if (picks.firstBad.dim(0) > 0) legend += key(kFirstBad, tr("the first bad step"));
  } else if (!kernel.isReference()) {
    legend += tr("No difference: every step picks the same point.");
  }
  legend_->setText(legend);
}

}  // namespace ks::ui
