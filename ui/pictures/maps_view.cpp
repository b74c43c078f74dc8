#include "ui/pictures/maps_view.h"

#include <QBoxLayout>
#include <cmath>

#include "ui/charts/map_charts.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

// Of the first layer.
Spot largestIn(const StoredMap& map) {
  const auto values = map.reference.values<float>().first(map.reference.dim(1) * map.reference.dim(2));
  const auto largest =
      std::ranges::max_element(values, {}, [](float value) { return std::fmax(std::abs(value), 0.0F); });
  const auto [y, x] = std::div(largest - values.begin(), map.reference.dim(2));
  return {map.centreOf(x), map.centreOf(y)};
}

// The image, tinted. Cells are the quarters of blocks, and one without a value gets a fainter tint from its
// block's first.
Array overlaid(const MapSet& set, const StoredMap& map, const Array& values, const ColourMap& colours) {
  Array picture(DType::UInt8, set.image.shape());
  const auto* under = set.image.data<std::uint8_t>();
  auto* pixel = picture.data<std::uint8_t>();
  for (std::int64_t y = 0; y < set.imageHeight; y += set.imageStride) {
    for (std::int64_t x = 0; x < set.imageWidth; x += set.imageStride) {
      const auto cell = map.cellAt(static_cast<double>(x), static_cast<double>(y));
      const auto valueAt = [&](std::int64_t row, std::int64_t column) {
        return values.values<float>()[row * values.dim(1) + column];
      };
      const bool own = !std::isnan(valueAt(cell.y, cell.x));
      const float value = own ? valueAt(cell.y, cell.x) : valueAt(cell.y / 2 * 2, cell.x / 2 * 2);
      const float cover = own ? 1 : 0.65F;
      for (const float tint : std::isnan(value) ? Rgb{} : colours(value))
        *pixel++ = static_cast<std::uint8_t>(std::lerp(static_cast<float>(*under++), tint, cover));
    }
  }
  return picture;
}

QString number(double value, int digits = 6) {
  return std::isnan(value) ? MapsView::tr("none") : QString::number(value, 'g', digits);
}

QString percent(double share) { return share < 10 ? number(100 * share, 3) + "%" : number(share, 3) + " ×"; }

}  // namespace

MapsView::MapsView() : noImage_(mutedLabel({}, true)) {
  noImage_->setAlignment(Qt::AlignCenter);
  for (QWidget* page : std::array<QWidget*, 3>{input_.panel, inputApart_.panel, noImage_})
    inputs_->addWidget(page);
  inputs_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  QList<SceneWidget*> views;
  for (const auto* part : {&input_, &errors_, &reference_, &kernel_, &difference_}) {
    views << part->panel->view();
    followMouse(
        *part, [this](Spot spot) { select(map().cellAt(spot.x, spot.y)); },
        [this](Spot spot) { describe(map().cellAt(spot.x, spot.y)); });
  }
  linkViews(views);
  linkViews({inputApart_.panel->view()});

  quantity_->setObjectName("maps-quantity");
  quantity_->setAccessibleName(tr("Quantity"));
  quantity_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  connect(quantity_, &QComboBox::currentIndexChanged, this, &MapsView::choose);
  for (auto* box : {layer_, level_}) connect(box, &QSpinBox::valueChanged, this, &MapsView::choose);
  connect(worst_, &QPushButton::clicked, this, &MapsView::goToError);
  auto* controls = new QHBoxLayout;
  for (QWidget* control : std::array<QWidget*, 4>{quantity_, layer_, level_, worst_})
    controls->addWidget(control);
  controls->addWidget(values_, 1);
  auto* layout = new QVBoxLayout(this);
  layout->addLayout(grid_, 1);
  layout->addLayout(controls);
}

ResultView::Showing MapsView::read(const Run& run, const Case& reference, const Case& kernel) {
  return [this, &kernel, data = MapSet::load(run, reference, kernel)] { present(data, kernel); };
}

void MapsView::present(const MapSet& data, const Case& kernel) {
  data_ = data;
  variant_ = kernel.variant;
  const bool sameOp = std::exchange(op_, kernel.op) == kernel.op;
  if (!sameOp) *framing_ = {};
  {
    const QSignalBlocker chosenBelow(quantity_);
    const QString before = quantity_->currentText();
    quantity_->clear();
    for (int kind = 0; kind < std::ssize(data_.kinds); ++kind) {
      if (!data_.levelsOf(kind).empty()) quantity_->addItem(qt(data_.kinds[kind].title), kind);
    }
    if (sameOp) quantity_->setCurrentText(before);
    quantity_->setVisible(quantity_->count() > 1);
  }
  offerWorstError(*worst_, data_.worst.has_value());
  if (data_.image) {
    *imageFraming_ =
        Framing::whole({static_cast<int>(data_.imageWidth), static_cast<int>(data_.imageHeight)});
    for (const auto* part : {&input_, &inputApart_}) part->scene->show(data_.image, data_.imageStride);
  }
  choose();
  if (kernel.judgement.verdict == Verdict::Wrong) goToError();
}

void MapsView::choose() {
  const MapSpec& kind = data_.kinds.at(quantity_->currentData().toInt());
  const QSignalBlocker layerPaintedBelow(layer_);
  const QSignalBlocker levelPaintedBelow(level_);
  level_->setMaximum(static_cast<int>(data_.levelsOf(quantity_->currentData().toInt()).size()) - 1);
  const StoredMap& shown = map();
  layer_->setMaximum(static_cast<int>(shown.kernel.dim(0)) - 1);
  layer_->setPrefix(qt(kind.layers) + " ");
  for (auto* box : {layer_, level_}) box->setVisible(box->maximum() > 0);

  const bool onImage = shown.pixels > 0;
  const Size size =
      onImage ? imageFraming_->image : Size{static_cast<int>(shown.width), static_cast<int>(shown.height)};
  if (framing_->image.width != size.width || framing_->image.height != size.height) {
    *framing_ = Framing::whole(size);
    selected_ = onImage ? Spot{0.75 * size.width, 2.0 / 3 * size.height} : largestIn(shown);
  }
  arrangeSix(*grid_, {inputs_, errors_.panel, chart_, reference_.panel, kernel_.panel, difference_.panel},
             isWide(size));
  inputs_->setCurrentWidget(!data_.image ? static_cast<QWidget*>(noImage_)
                                         : (onImage ? input_ : inputApart_).panel);
  noImage_->setText(tr("%1, of the batch's first item.\nThese tensors bring no image.").arg(qt(kind.title)));
  paint();
  select(shown.cellAt(selected_.x, selected_.y));
}

void MapsView::paint() {
  const StoredMap& shown = map();
  const MapSpec& kind = data_.kinds.at(shown.kind);
  const auto show = [&](const PanelOf<ImageScene>& part, const QString& title, const Array& values,
                        const ColourMap& colours, const QString& unit, bool overlays = false) {
    if (overlays) {
      part.scene->show(
          [set = data_, shown, values, colours] { return overlaid(set, shown, values, colours); },
          data_.imageStride);
    } else {
      part.scene->show(values, colours, shown.side(), true);
    }
    part.panel->describe(title, colours, unit);
  };
  const Array reference = layerOf(shown.reference, layer_->value());
  const Array kernel = layerOf(shown.kernel, layer_->value());
  const ColourMap colours = coloursFor(kind, reference);
  const bool overlays = kind.style == "overlay" && shown.pixels > 0;
  show(reference_, tr("Reference"), reference, colours, qt(kind.unit), overlays);
  show(kernel_, tr("Kernel: %1").arg(qt(variant_)), kernel, colours, qt(kind.unit), overlays);
  const Array difference = differenceOf(reference, kernel);
  const float largest = percentile(difference.values<float>(), 1);
  const bool same = largest == 0 && std::ranges::count(difference.values<float>(), INFINITY) == 0;
  show(difference_, same ? tr("No difference") : tr("Difference"), difference, {Ramp::Heat, 0, largest},
       qt(kind.unit));
  const Array errors = layerOf(shown.errors, layer_->value());
  show(errors_, tr("Error ÷ tolerance"), errors,
       {Ramp::Heat, 0, std::min(std::ranges::max(errors.values<float>()), 1.0F)}, {});
  input_.panel->describe(tr("Left: click a pixel"));
  inputApart_.panel->describe(data_.ground && !data_.ground->calibrated
                                  ? tr("Left: not calibrated, so metres are a guess")
                                  : tr("Left"));
}

void MapsView::select(StoredMap::Cell cell) {
  const StoredMap& shown = map();
  selected_ = {shown.centreOf(cell.x), shown.centreOf(cell.y)};
  for (const auto* part : {&input_, &errors_, &reference_, &kernel_, &difference_}) {
    part->scene->setRings({{selected_, 6, kSelected}});
    part->panel->view()->refresh();
  }
  if (data_.hasCurves()) {
    drawMatchingCurve(*chart_, data_, selected_.x, selected_.y, variant_);
  } else if (data_.errorsByInput[1] && shown.kind == 0) {
    drawErrorsByInput(*chart_, data_, variant_);
  } else {
    drawRow(*chart_, shown, layer_->value(), cell.y, variant_);
  }
  chart_->setLow(isWide(framing_->image));
  chart_->replot();
  describe(cell);
}

QString MapsView::placeOf(StoredMap::Cell cell) const {
  const StoredMap& shown = map();
  if (!data_.ground) return tr("(%1, %2)").arg(cell.x * shown.stride).arg(cell.y * shown.stride);
  const double right =
      (shown.centreOf(cell.x) + 0.5 - static_cast<double>(shown.width) / 2) * data_.ground->cellMetres;
  const double ahead =
      (static_cast<double>(shown.height) - 0.5 - shown.centreOf(cell.y)) * data_.ground->cellMetres;
  return (right < 0 ? tr("%1 m ahead, %2 m left") : tr("%1 m ahead, %2 m right"))
      .arg(number(ahead, 3), number(std::abs(right), 3));
}

void MapsView::describe(StoredMap::Cell cell) {
  const StoredMap& shown = map();
  const auto valueIn = [&](const Array& values) {
    return values.values<float>()[(layer_->value() * values.dim(1) + cell.y) * values.dim(2) + cell.x];
  };
  values_->setText(tr("%1: reference %2, kernel %3; error %4 of tolerance")
                       .arg(placeOf(cell), number(valueIn(shown.reference)), number(valueIn(shown.kernel)),
                            percent(valueIn(shown.errors))));
}

void MapsView::goToError() {
  if (!data_.worst) return;
  const MapSet::Worst worst = *data_.worst;
  const StoredMap& target = data_.maps.at(worst.map);
  const auto levels = data_.levelsOf(target.kind);
  quantity_->setCurrentIndex(quantity_->findData(static_cast<int>(target.kind)));
  level_->setValue(static_cast<int>(std::ranges::find(levels, worst.map) - levels.begin()));
  layer_->setValue(static_cast<int>(worst.layer));
  framing_->closeIn({target.centreOf(worst.cell.x), target.centreOf(worst.cell.y)},
                    static_cast<double>(target.side()));
  select(worst.cell);
  values_->setText(tr("Worst, at %1: %2, where float64 has %3; %4 of its tolerance")
                       .arg(placeOf(worst.cell), QString::number(worst.actual, 'g', 9),
                            QString::number(worst.exact, 'g', 9), percent(worst.share)));
}

}  // namespace ks::ui
