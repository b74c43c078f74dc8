#include "ui/views/attention_view.h"

#include <QBoxLayout>
#include <array>
#include <cmath>

#include "ui/models/text.h"
#include "ui/views/style.h"

namespace ks::ui {
namespace {

constexpr Rgb kLook{255, 176, 46};
constexpr Rgb kWorst{255, 50, 110};

Spot spotAt(std::int64_t x, std::int64_t y) { return {static_cast<double>(x), static_cast<double>(y)}; }

void paint(const PanelOf<ImageScene>& target, const QString& title, const Layer& layer,
           const ColourMap& colours, const QString& unit = {}) {
  target.scene->show(colours.paint(layer.pixels), layer.stride);
  target.panel->describe(title, colours, unit);
}

void paint(const PanelOf<ImageScene>& target, const QString& title, const Layer& layer) {
  target.scene->show(layer.pixels, layer.stride);
  target.panel->describe(title);
}

float valueAt(const Layer& layer, Attention::Pixel pixel) {
  return layer.pixels.data<float>()[layer.indexAt(pixel.x, pixel.y)];
}

}  // namespace

AttentionView::AttentionView() : quantity_(new QComboBox) {
  quantity_->setObjectName("attention-quantity");
  quantity_->addItems({tr("Output as disparity"), tr("Output as warped colour")});
  connect(quantity_, &QComboBox::currentIndexChanged, this, &AttentionView::showOutputs);
  connect(level_, &QSpinBox::valueChanged, this, &AttentionView::showLevel);
  connect(worst_, &QPushButton::clicked, this, &AttentionView::goToWorst);

  QList<SceneWidget*> views;
  for (const auto* part : {&left_, &right_, &received_, &reference_, &kernel_, &difference_}) {
    views << part->panel->view();
    // The others are in the right image's frame, where a pixel is no query.
    if (part == &right_ || part == &received_) continue;
    followMouse(
        *part, [this](Spot spot) { select(data_.snap(spot.x, spot.y)); },
        [this](Spot spot) { describe(data_.snap(spot.x, spot.y)); });
  }
  linkViews(views);
  auto* footer = new QHBoxLayout;
  for (QWidget* control : std::array<QWidget*, 3>{quantity_, level_, worst_}) footer->addWidget(control);
  footer->addWidget(values_, 1);
  auto* layout = new QVBoxLayout(this);
  layout->addLayout(grid_, 1);
  layout->addWidget(looks_);
  layout->addLayout(footer);
}

void AttentionView::present(const Run& run, const Case& reference, const Case& kernel) {
  const Attention before = std::exchange(data_, Attention::load(run, reference, kernel));
  variant_ = qt(kernel.variant);
  if (before.left.pixels != data_.left.pixels) {
    *framing_ = Framing::whole({static_cast<int>(data_.width), static_cast<int>(data_.height)});
    arrangeSix(
        *grid_,
        {left_.panel, right_.panel, received_.panel, reference_.panel, kernel_.panel, difference_.panel},
        isWide(framing_->image));
    selected_ = {data_.width * 3 / 4, data_.height * 2 / 3};
  }
  if (!data_.worst.empty()) selected_ = data_.worst.front();
  paint(left_, tr("Left: click a pixel"), data_.left);
  paint(received_, tr("Attention received"), data_.received, {Ramp::Heat, 0, 3});
  offerWorstError(*worst_, data_.worstOfAll.has_value());
  level_->setMaximum(data_.levels - 1);
  level_->setVisible(data_.levels > 1);
  showOutputs();
  showLevel();
}

void AttentionView::goToWorst() {
  if (!data_.worstOfAll) return;
  const Spot spot = spotAt(data_.worstOfAll->x, data_.worstOfAll->y);
  framing_->closeIn(spot, 3.0 * static_cast<double>(data_.left.stride));
  select(data_.snap(spot.x, spot.y));
}

void AttentionView::showLevel() {
  const Layer level = data_.rightAt(level_->value());
  right_.scene->show(level.pixels, level.stride, level.stride > data_.right.stride);
  right_.panel->describe(tr("Right: where it looks, by weight"));
  const Spot spot = spotAt(selected_.x, selected_.y);
  select(data_.snap(spot.x, spot.y));
}

void AttentionView::showOutputs() {
  const bool disparity = quantity_->currentIndex() == 0;
  const QString kernelTitle = tr("Kernel: %1").arg(variant_);
  if (disparity) {
    const ColourMap colours = data_.disparityColours();
    paint(reference_, tr("Reference"), data_.reference.disparity, colours, tr("px"));
    paint(kernel_, kernelTitle, data_.kernel.disparity, colours, tr("px"));
  } else {
    paint(reference_, tr("Reference"), data_.reference.colour);
    paint(kernel_, kernelTitle, data_.kernel.colour);
  }
  const Layer& difference = disparity ? data_.disparityDifference : data_.colourDifference;
  const float largest = percentile(difference.pixels.values<float>(), 1);
  paint(difference_, tr("Difference"), difference, {Ramp::Heat, 0, largest},
        disparity ? tr("px") : QString());
}

void AttentionView::select(Attention::Pixel pixel) {
  selected_ = pixel;
  const Ring query{spotAt(pixel.x, pixel.y), 6, kSelected};
  std::vector<Ring> looks;
  QStringList shares;
  for (const auto& [x, overall] : data_.looksFrom(pixel)) {
    if (overall == 0) continue;
    const float weight = overall * data_.shareOf(level_->value());
    looks.push_back(
        {spotAt(x, pixel.y), 2.5 + 11 * std::sqrt(weight), kLook});  // the area follows the weight
    shares << tr("x %1 (%2%)").arg(x).arg(100 * weight, 0, 'f', 1);
  }
  std::vector<Ring> marks{query};
  for (const auto& [x, y] : data_.worst) marks.push_back({spotAt(x, y), 4, kWorst});
  for (const auto* part : {&left_, &reference_, &kernel_}) part->scene->setRings({query});
  right_.scene->setRings(looks);
  difference_.scene->setRings(marks);
  for (const auto* part : {&left_, &right_, &received_, &reference_, &kernel_, &difference_})
    part->panel->view()->refresh();

  looks_->setText(tr("Pixel (%1, %2) looks at %3 on level %4.")
                      .arg(pixel.x)
                      .arg(pixel.y)
                      .arg(shares.join(", "))
                      .arg(level_->value()));
  describe(pixel);
}

void AttentionView::describe(Attention::Pixel pixel) {
  QString text = tr("Disparity at (%1, %2): reference %3, kernel %4")
                     .arg(pixel.x)
                     .arg(pixel.y)
                     .arg(valueAt(data_.reference.disparity, pixel), 0, 'f', 2)
                     .arg(valueAt(data_.kernel.disparity, pixel), 0, 'f', 2);
  if (data_.truth.pixels) {
    const float truth = valueAt(data_.truth, pixel);
    text += std::isnan(truth) ? tr(", truth unknown") : tr(", truth %1").arg(truth, 0, 'f', 2);
  }
  values_->setText(text);
}

}  // namespace ks::ui
