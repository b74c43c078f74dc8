#include "ui/pictures/maps_view.h"

#include <QBoxLayout>
#include <cmath>

#include "profiling/report/map_charts.h"
#include "ui/charts/chart.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

// Where the first layer's largest magnitude is.
Spot largestIn(const StoredMap& map) {
  const auto values = map.reference.values<float>().first(map.reference.dim(1) * map.reference.dim(2));
  const auto largest =
      std::ranges::max_element(values, {}, [](float value) { return std::fmax(std::abs(value), 0.0F); });
  const auto [y, x] = std::div(largest - values.begin(), map.reference.dim(2));
  return {map.centreOf(x), map.centreOf(y)};
}

// The image, tinted by the map. Cells form 2 x 2 blocks, and a cell without a value gets a fainter tint from
// the first cell of its block.
Array overlaid(const MapSet& set, const StoredMap& map, const Array& values, const ColourMap& colours) {
  Array picture(DType::UInt8, set.image.pixels.shape());
  const auto* under = set.image.pixels.data<std::uint8_t>();
  auto* pixel = picture.data<std::uint8_t>();
  for (std::int64_t y = 0; y < set.image.height; y += set.image.stride) {
    for (std::int64_t x = 0; x < set.image.width; x += set.image.stride) {
      const auto cell = map.cellAt(static_cast<double>(x), static_cast<double>(y));
      const auto valueAt = [&](std::int64_t row, std::int64_t column) {
        return values.values<float>()[row * values.dim(1) + column];
      };
      const bool hasValue = !std::isnan(valueAt(cell.y, cell.x));
      const float value = hasValue ? valueAt(cell.y, cell.x) : valueAt(cell.y / 2 * 2, cell.x / 2 * 2);
      const float cover = hasValue ? 1 : 0.65F;
      for (const float tint : std::isnan(value) ? Rgb{} : colours(value))
        *pixel++ = static_cast<std::uint8_t>(std::lerp(static_cast<float>(*under++), tint, cover));
    }
  }
  return picture;
}

QString number(double value, int digits = 6) {
  return std::isnan(value) ? MapsView::tr("none") : QString::number(value, 'g', digits);
}

QString percent(double ratio) { return ratio < 10 ? number(100 * ratio, 3) + "%" : number(ratio, 3) + " ×"; }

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
    for (int index = 0; index < std::ssize(data_.specs); ++index) {
      if (!data_.levelsOf(index).empty()) quantity_->addItem(qt(data_.specs[index].title), index);
    }
    if (sameOp) quantity_->setCurrentText(before);
    quantity_->setVisible(quantity_->count() > 1);
  }
  offerWorstError(*worst_, data_.worst.has_value());
  if (data_.image.pixels) {
    *imageFraming_ =
        Framing::whole({static_cast<int>(data_.image.width), static_cast<int>(data_.image.height)});
    for (const auto* part : {&input_, &inputApart_})
      part->scene->show(data_.image.pixels, data_.image.stride);
  }
  choose();
  if (kernel.judgement.verdict == Verdict::Wrong) goToError();
}

void MapsView::choose() {
  const MapSpec& spec = data_.specs.at(quantity_->currentData().toInt());
  const QSignalBlocker layerPaintedBelow(layer_);
  const QSignalBlocker levelPaintedBelow(level_);
  level_->setMaximum(static_cast<int>(data_.levelsOf(quantity_->currentData().toInt()).size()) - 1);
  const StoredMap& shown = map();
  layer_->setMaximum(static_cast<int>(shown.kernel.dim(0)) - 1);
  layer_->setPrefix(qt(spec.layers) + " ");
  for (auto* box : {layer_, level_}) box->setVisible(box->maximum() > 0);

  const bool onImage = shown.cellPixels > 0;
  const Size size =
      onImage ? imageFraming_->image : Size{static_cast<int>(shown.width), static_cast<int>(shown.height)};
  if (framing_->image.width != size.width || framing_->image.height != size.height) {
    *framing_ = Framing::whole(size);
    selected_ = onImage ? Spot{0.75 * size.width, 2.0 / 3 * size.height} : largestIn(shown);
  }
  inputs_->setCurrentWidget(!data_.image.pixels ? static_cast<QWidget*>(noImage_)
                                                : (onImage ? input_ : inputApart_).panel);
  noImage_->setText(
      tr("%1, of the batch's first item.\nThese tensors have no image to show.").arg(qt(spec.title)));
  paint();
  select(shown.cellAt(selected_.x, selected_.y));
}

void MapsView::paint() {
  const StoredMap& shown = map();
  const MapSpec& spec = data_.specs.at(shown.specIndex);
  const auto show = [&](const PanelOf<ImageScene>& part, const QString& title, const Array& values,
                        const ColourMap& colours, const QString& unit, bool overlays = false) {
    if (overlays) {
      part.scene->show(
          [set = data_, shown, values, colours] { return overlaid(set, shown, values, colours); },
          data_.image.stride);
    } else {
      part.scene->show(values, colours, shown.side(), true);
    }
    part.panel->describe(title, colours, unit);
  };
  const Array reference = layerOf(shown.reference, layer_->value());
  const Array kernel = layerOf(shown.kernel, layer_->value());
  const ColourMap colours = coloursFor(spec, reference);
  const bool overlays = spec.style == "overlay" && shown.cellPixels > 0;
  show(reference_, tr("Reference"), reference, colours, qt(spec.unit), overlays);
  const Array difference = differenceOf(reference, kernel);
  const float largest = percentile(difference.values<float>(), 1);
  const bool same = largest == 0 && std::ranges::count(difference.values<float>(), INFINITY) == 0;
  show(kernel_, (same ? tr("Kernel: %1, no difference") : tr("Kernel: %1")).arg(qt(variant_)), kernel,
       colours, qt(spec.unit), overlays);
  show(difference_, tr("Difference"), difference, {Ramp::Heat, 0, largest}, qt(spec.unit));
  arrangeSix(*grid_, {inputs_, errors_.panel, chart_, reference_.panel, kernel_.panel, difference_.panel},
             isWide(framing_->image), !same);
  const Array errors = layerOf(shown.errors, layer_->value());
  show(errors_, tr("Error ÷ tolerance"), errors,
       {Ramp::Heat, 0, std::min(std::ranges::max(errors.values<float>()), 1.0F)}, {});
  input_.panel->describe(tr("Left: click a pixel"));
  const auto& ground = data_.kernelAnnotations.groundPlane;
  inputApart_.panel->describe(
      ground && !ground->calibrated ? tr("Left: not calibrated, so metres are a guess") : tr("Left"));
}

void MapsView::select(StoredMap::Cell cell) {
  const StoredMap& shown = map();
  selected_ = {shown.centreOf(cell.x), shown.centreOf(cell.y)};
  for (const auto* part : {&input_, &errors_, &reference_, &kernel_, &difference_}) {
    part->scene->setRings({{selected_, 6, kSelected}});
    part->panel->view()->refresh();
  }
  chart_->setLow(isWide(framing_->image));
  if (data_.kernelAnnotations.curves) {
    chart_->setModel(matchingCurveChart(data_, selected_.x, selected_.y, variant_));
  } else if (!data_.kernelAnnotations.errorsByInput.empty() && shown.specIndex == 0) {
    chart_->setModel(errorsByInputChart(data_, variant_));
  } else {
    chart_->setModel(rowChart(shown, layer_->value(), cell.y, variant_));
  }
  describe(cell);
}

QString MapsView::placeOf(StoredMap::Cell cell) const {
  const StoredMap& shown = map();
  const auto& ground = data_.kernelAnnotations.groundPlane;
  if (!ground) return tr("(%1, %2)").arg(cell.x * shown.stride).arg(cell.y * shown.stride);
  const double right =
      (shown.centreOf(cell.x) + 0.5 - static_cast<double>(shown.width) / 2) * ground->cellMetres;
  const double ahead =
      (static_cast<double>(shown.height) - 0.5 - shown.centreOf(cell.y)) * ground->cellMetres;
  return (right < 0 ? tr("%1 m ahead, %2 m left") : tr("%1 m ahead, %2 m right"))
      .arg(number(ahead, 3), number(std::abs(right), 3));
}

void MapsView::describe(StoredMap::Cell cell) {
  const StoredMap& shown = map();
  const auto valueIn = [&](const Array& values) {
    return values.values<float>()[(layer_->value() * values.dim(1) + cell.y) * values.dim(2) + cell.x];
  };
  values_->setText(tr("%1: reference %2, kernel %3; the error is %4 of the tolerance")
                       .arg(placeOf(cell), number(valueIn(shown.reference)), number(valueIn(shown.kernel)),
                            percent(valueIn(shown.errors))));
}

void MapsView::goToError() {
  if (!data_.worst) return;
  const MapArrays::WorstError worst = *data_.worst;
  const StoredMap& target = data_.maps.at(worst.map);
  const StoredMap::Cell cell{worst.x / target.stride, worst.y / target.stride};
  const auto levels = data_.levelsOf(target.specIndex);
  quantity_->setCurrentIndex(quantity_->findData(static_cast<int>(target.specIndex)));
  level_->setValue(static_cast<int>(std::ranges::find(levels, worst.map) - levels.begin()));
  layer_->setValue(static_cast<int>(worst.layer));
  framing_->closeIn({target.centreOf(cell.x), target.centreOf(cell.y)}, static_cast<double>(target.side()));
  select(cell);
  values_->setText(tr("Worst, at %1: %2, where float64 gives %3; the error is %4 of the tolerance")
                       .arg(placeOf(cell), QString::number(worst.actual, 'g', 9),
                            QString::number(worst.expected, 'g', 9), percent(worst.errorOverTolerance)));
}

}  // namespace ks::ui
