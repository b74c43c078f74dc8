#include "ui/pictures/neighbours_view.h"

#include <QBoxLayout>
#include <algorithm>
#include <cmath>

#include "profiling/analysis/answer.h"
#include "profiling/model/wording.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

using Neighbours = std::vector<StoredNeighbourhoods::Neighbour>;

constexpr Rgb kChosen{255, 255, 255};
constexpr Rgb kNeighbour{255, 176, 46};
constexpr Rgb kWire{170, 176, 190};
constexpr int kListedNeighbours = 6;

float distance(const Position& a, const Position& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

// The positions of `these` that are also in `those` if `shared`, and otherwise of the rest.
Array positionsOf(const Neighbours& these, const Neighbours& those, bool shared) {
  std::vector<Position> positions;
  for (const auto& neighbour : these) {
    if ((std::ranges::find(those, neighbour) != those.end()) == shared)
      positions.push_back(neighbour.position);
  }
  return positionArray(positions);
}

Dots centreDots(const StoredNeighbourhoods& side, int quantity, const ColourMap& colours) {
  Dots dots{side.centres, kNeighbour, dotSizeFor(side.centres.dim(0))};
  if (quantity < 0) return dots;
  for (const float value : side.quantities.at(quantity).values.values<float>())
    dots.colours.push_back(colours(value));
  return dots;
}

// The centre nearest to the camera's focus. The first centre would be a poor default, since farthest point
// sampling begins at the cloud's edges.
std::int64_t middleCentre(const Array& centres, const Orbit& orbit) {
  const auto positions = positionsIn(centres);
  const Position focus{static_cast<float>(orbit.focus[0]), static_cast<float>(orbit.focus[1]),
                       static_cast<float>(orbit.focus[2])};
  return std::ranges::min_element(positions, {}, [&](const Position& p) { return distance(p, focus); }) -
         positions.begin();
}

}  // namespace

NeighboursView::NeighboursView() : details_(plainLabel()) {
  legend_->setObjectName("neighbours-legend");
  legend_->setTextFormat(Qt::RichText);
  legend_->setWordWrap(true);
  details_->setObjectName("neighbours-details");
  details_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  chosen_->setObjectName("neighbours-chosen");
  chosen_->setAccessibleName(tr("The chosen centre"));
  chosen_->setPrefix(tr("centre "));
  chosen_->setKeyboardTracking(false);
  quantity_->setObjectName("neighbours-quantity");
  quantity_->setAccessibleName(tr("What the centres are coloured by"));
  quantity_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  connect(chosen_, &QSpinBox::valueChanged, this, &NeighboursView::showChosen);
  connect(quantity_, &QComboBox::activated, this, &NeighboursView::showCentres);
  connect(colours_, &QComboBox::activated, this, &NeighboursView::showCentres);
  tools_->allowHidingDots(tr("Show the centres"));
  error_->setObjectName("neighbours-error");
  connect(error_, &QPushButton::clicked, this, &NeighboursView::goToError);

  auto* panels = new QHBoxLayout;
  panels->setSpacing(10);
  for (const auto* part : {&referencePanel_, &kernelPanel_}) {
    SceneWidget* view = part->panel->view();
    panels->addWidget(part->panel, 4);
    view->setCursor(Qt::CrossCursor);
    connect(view, &SceneWidget::clicked, this, [this, part, view](QPointF position) {
      const Array& centres = (part == &referencePanel_ ? reference_ : kernel_).centres;

      if (const auto centre =
              Projection(*orbit_, view->viewSize()).pointAt(position.x(), position.y(), centres)) {
        chosen_->setValue(static_cast<int>(*centre * kernel_.stride));
      }
    });
  }
  panels->addWidget(closeUp_.panel, 3);
  linkViews({referencePanel_.panel->view(), kernelPanel_.panel->view()});
  linkViews({closeUp_.panel->view()});
  auto* controls = new QHBoxLayout;
  controls->addWidget(error_);
  controls->addWidget(chosen_);
  controls->addWidget(details_, 1);
  controls->addWidget(quantity_);
  auto* footer = new QHBoxLayout;
  footer->addWidget(legend_, 1);
  footer->addWidget(colours_);
  footer->addWidget(tools_);
  auto* layout = new QVBoxLayout(this);
  layout->setSpacing(3);
  layout->addLayout(panels, 1);
  layout->addLayout(controls);
  layout->addLayout(footer);
}

ResultView::Showing NeighboursView::read(const Run& run, const Case& reference, const Case& kernel) {
  Reading reading{StoredNeighbourhoods::load(run, reference),
                  StoredNeighbourhoods::load(run, kernel),
                  {},
                  inputOf(run, kernel)};
  reading.differing = reading.kernel.differingFrom(reading.reference);
  return [this, &kernel, reading] { present(reading, kernel); };
}

void NeighboursView::present(const Reading& reading, const Case& kernel) {
  const StoredNeighbourhoods& wanted = reading.reference;
  differing_ = reading.differing;
  error_->setVisible(!differing_.empty());
  tools_->setFacts(reading.facts);
  const bool newCentres = wanted.centres != reference_.centres;
  const Array& larger =
      wanted.centres.dim(0) > wanted.cloud.points.dim(0) ? wanted.centres : wanted.cloud.points;
  if (wanted.cloud.points != reference_.cloud.points) *orbit_ = Orbit::fitting(larger);
  reference_ = wanted;
  kernel_ = reading.kernel;
  colours_->setCloud(reference_.cloud.points, reference_.cloud.colours, reference_.cloud.intensity);
  variant_ = kernel.isReference() ? QString() : qt(kernel.variant);
  kernelPanel_.panel->setVisible(!kernel.isReference());

  const QString colouring = std::exchange(op_, kernel.op) == kernel.op ? quantity_->currentText() : QString();
  quantity_->clear();
  for (const auto& quantity : kernel_.quantities)
    quantity_->addItem(tr("Centres by %1").arg(qt(quantity.name)), quantity_->count());
  quantity_->addItem(tr("Centres in one colour"), -1);
  quantity_->setCurrentText(colouring);

  const QSignalBlocker shownBelow(chosen_);
  chosen_->setRange(0, static_cast<int>((kernel_.centres.dim(0) - 1) * kernel_.stride));
  chosen_->setSingleStep(static_cast<int>(kernel_.stride));
  if (!differing_.empty()) {
    chooseFirstError();
  } else if (newCentres) {
    chosen_->setValue(static_cast<int>(middleCentre(reference_.centres, *orbit_) * kernel_.stride));
  }
  showCentres();
}

void NeighboursView::chooseFirstError() {
  const std::int64_t centre = kernel_.worst.empty() ? differing_.front() : kernel_.worst.front();
  chosen_->setValue(static_cast<int>(centre * kernel_.stride));
}

void NeighboursView::goToError() {
  if (differing_.empty()) return;
  chooseFirstError();
  orbit_->closeIn(positionsIn(kernel_.centres)[chosen_->value() / kernel_.stride], 4 * closeOrbit_->radius);
  showChosen();
}

QString NeighboursView::reportCaption(const Panel& panel) const {
  const int quantity = quantity_->currentData().toInt();
  if (&panel != referencePanel_.panel || quantity < 0) return panel.caption();
  return panel.caption() + ": " + qt(kernel_.quantities.at(quantity).name);
}

void NeighboursView::showCentres() {
  const int quantity = quantity_->currentData().toInt();
  ColourMap colours;
  if (quantity >= 0) {
    const auto values = reference_.quantities.at(quantity).values.values<float>();
    colours = {Ramp::Glow, percentile(values, 0.01), percentile(values, 0.99)};
    if (colours.low == colours.high)
      colours = {Ramp::Glow, std::min(colours.low, 0.0F), percentile(values, 1)};
  }
  const auto show = [&](const PanelOf<CloudScene>& part, const StoredNeighbourhoods& side,
                        const QString& title, std::vector<Dots> dots) {
    dots.insert(dots.begin(), centreDots(side, quantity, colours));
    colours_->draw(part, title, dots);
    if (quantity < 0) return;
    // Where every point is a centre, the cloud shows through between them, and so takes their colours.
    if (side.cloud.points == side.centres)
      part.scene->show({side.cloud.points, colours, side.quantities.at(quantity).values}, dots);
    part.panel->describe(title, colours);
  };
  show(referencePanel_, reference_, tr("Reference"), {});
  if (!variant_.isEmpty()) {
    std::vector<Position> marks;
    marks.reserve(differing_.size());
    for (const auto centre : differing_) marks.push_back(positionsIn(kernel_.centres)[centre]);
    const float size = std::clamp(150 / std::sqrt(static_cast<float>(marks.size() + 1)), 3.0F, 9.0F);
    show(kernelPanel_, kernel_, tr("Kernel: %1").arg(variant_),
         {{positionArray(marks), kOnlyKernel, size, /*inFront=*/true}});
  }
  showChosen();
}

void NeighboursView::showChosen() {
  const std::int64_t centre = chosen_->value() / kernel_.stride;
  const Neighbours wanted = reference_.neighboursOf(centre);
  const Neighbours got = kernel_.neighboursOf(centre);
  const auto starOf = [&](const StoredNeighbourhoods& side, const Neighbours& neighbours) {
    return Star{positionsIn(side.centres)[centre], positionsOf(neighbours, neighbours, true),
                side.radiusOf(centre), kWire};
  };
  const auto chosenDot = [&](const StoredNeighbourhoods& side) {
    return Dots{positionArray(positionsIn(side.centres).subspan(centre, 1)), kChosen, 10, /*inFront=*/true};
  };
  const auto highlight = [&](const PanelOf<CloudScene>& part, const StoredNeighbourhoods& side,
                             const Neighbours& neighbours) {
    const Star star = starOf(side, neighbours);
    part.scene->highlight({{star.neighbours, kNeighbour, 4, /*inFront=*/true}, chosenDot(side)}, star);
    part.panel->view()->refresh();
  };
  highlight(referencePanel_, reference_, wanted);
  if (!variant_.isEmpty()) highlight(kernelPanel_, kernel_, got);

  const Dots missed{positionsOf(wanted, got, false), kOnlyReference, 9};
  const Dots extra{positionsOf(got, wanted, false), kOnlyKernel, 9};
  closeUp_.panel->setVisible(kernel_.hasNeighbours() || reference_.hasNeighbours());
  showCloseUp(centre, {{positionsOf(got, wanted, true), kNeighbour, 8}, missed, extra, chosenDot(kernel_)},
              starOf(kernel_, got));

  QString legend = closeUp_.panel->isHidden() ? QString() : legendKey(kNeighbour, tr("its neighbours"));
  if (missed.points.dim(0) > 0)
    legend += legendKey(kOnlyReference, tr("%1 only in the reference").arg(missed.points.dim(0)));
  if (!differing_.empty()) {
    legend += legendKey(
        kOnlyKernel,
        tr("%1 centres differ").arg(qt(formatCount(std::ssize(differing_)))) +
            (extra.points.dim(0) > 0 ? tr("; %1 only in the kernel").arg(extra.points.dim(0)) : QString()));
  } else if (!variant_.isEmpty()) {
    legend += tr("No difference in this cloud.");
  }
  legend_->setText(legend);
  details_->setText(describeChosen(centre));
  tools_->pick(positionsIn(kernel_.centres)[centre], tr("Centre %1: ").arg(centre * kernel_.stride));
}

// Only the points near the centre, or the rest would stand between it and the camera.
void NeighboursView::showCloseUp(std::int64_t centre, const std::vector<Dots>& dots, const Star& star) {
  float reach = std::isfinite(reference_.radiusOf(centre)) ? reference_.radiusOf(centre) : 0;
  for (const auto& neighbour : reference_.neighboursOf(centre))
    reach = std::max(reach, distance(neighbour.position, star.centre));
  if (!std::isnormal(reach)) reach = static_cast<float>(orbit_->radius / 50);
  std::vector<Position> near;
  std::ranges::copy_if(positionsIn(kernel_.cloud.points), std::back_inserter(near),
                       [&](const Position& p) { return distance(p, star.centre) < 2.2F * reach; });
  closeOrbit_->closeIn(star.centre, 1.3 * reach);
  Cloud cloud = Cloud::byHeight(kernel_.cloud.points, closeUp_.scene->look().upAxis);
  cloud.points = positionArray(near);
  closeUp_.scene->show(cloud);
  closeUp_.scene->highlight(dots, star);
  closeUp_.panel->describe(tr("Centre %1, close up").arg(centre * kernel_.stride));
}

QString NeighboursView::describeChosen(std::int64_t centre) const {
  QStringList parts;
  for (std::size_t i = 0; i < kernel_.quantities.size(); ++i) {
    const auto textOf = [&](const StoredNeighbourhoods& side) {
      return QString::number(side.quantities[i].values.data<float>()[centre], 'g', 4);
    };
    parts << qt(kernel_.quantities[i].name) + " " + textOf(kernel_);
    if (textOf(kernel_) != textOf(reference_)) parts.back() += tr(", not %1").arg(textOf(reference_));
  }
  if (kernel_.radiusOf(centre) > 0) parts << tr("radius %1").arg(kernel_.radiusOf(centre), 0, 'g', 4);
  QStringList indices;
  for (const auto& neighbour : kernel_.neighboursOf(centre)) indices << QString::number(neighbour.index);
  if (indices.size() > kListedNeighbours) indices = indices.first(kListedNeighbours) << "…";
  if (!indices.isEmpty()) parts << tr("points %1").arg(indices.join(", "));
  return parts.join("  ·  ");
}

}  // namespace ks::ui
