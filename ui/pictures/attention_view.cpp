#include "ui/pictures/attention_view.h"

#include <QBoxLayout>
#include <array>
#include <cmath>

#include "profiling/pictures/match.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

constexpr Rgb kMatch{255, 176, 46};
constexpr Rgb kTrueMatch{90, 230, 255};
constexpr Rgb kWorst{255, 50, 110};

Spot spotAt(std::int64_t x, std::int64_t y) { return {static_cast<double>(x), static_cast<double>(y)}; }

void paint(const PanelOf<ImageScene>& target, const QString& title, const Layer& layer,
           const ColourMap& colours, const QString& unit = {}) {
  target.scene->show(layer.pixels, colours, layer.stride);
  target.panel->describe(title, colours, unit);
}

void paint(const PanelOf<ImageScene>& target, const QString& title, const Layer& layer) {
  target.scene->show(layer.pixels, layer.stride);
  target.panel->describe(title);
}

Array hatched(const Array& image, const Array& occluders) {
  constexpr Rgb kHatch{255, 80, 230};
  Array picture = Array::fromBytes(image.dtype(), image.shape(), image.bytes());
  const auto width = image.dim(1);
  const auto stripe = std::max<std::int64_t>(width / 140, 2);
  auto* pixel = picture.data<std::uint8_t>();
  const auto hidden = occluders.values<float>();
  for (std::int64_t i = 0; i < std::ssize(hidden); ++i) {
    const float cover = (i % width + i / width) / stripe % 2 == 0 ? 0.7F : 0.2F;
    for (std::size_t c = 0; c < 3 && !std::isnan(hidden[i]); ++c)
      pixel[3 * i + c] = static_cast<std::uint8_t>(
          std::lerp(static_cast<float>(pixel[3 * i + c]), static_cast<float>(kHatch.at(c)), cover));
  }
  return picture;
}

float valueAt(const Layer& layer, Attention::Pixel pixel) {
  return layer.pixels.data<float>()[layer.indexAt(pixel.x, pixel.y)];
}

}  // namespace

AttentionView::AttentionView() : quantity_(new QComboBox), why_(headingLabel()) {
  quantity_->setObjectName("attention-quantity");
  quantity_->addItems({tr("Output as disparity"), tr("Output as warped colour")});
  connect(quantity_, &QComboBox::currentIndexChanged, this, &AttentionView::showOutputs);
  quantity_->setAccessibleName(tr("Quantity"));
  occluded_->setObjectName("attention-occluded");
  occluded_->setChecked(true);
  connect(occluded_, &QCheckBox::toggled, this, &AttentionView::showLeft);
  why_->setObjectName("attention-why");
  why_->setWordWrap(true);
  connect(level_, &QSpinBox::valueChanged, this, &AttentionView::showLevel);
  connect(worst_, &QPushButton::clicked, this, &AttentionView::goToError);

  QList<SceneWidget*> views;
  for (const auto* part : {&left_, &right_, &received_, &reference_, &kernel_, &difference_}) {
    views << part->panel->view();
    // The others are in the right image's frame, whose pixels are not queries.
    if (part == &right_ || part == &received_) continue;
    followMouse(
        *part, [this](Spot spot) { select(data_.snap(spot.x, spot.y)); },
        [this](Spot spot) { describe(data_.snap(spot.x, spot.y)); });
  }
  linkViews(views);
  auto* footer = new QHBoxLayout;
  for (QWidget* control : std::array<QWidget*, 4>{quantity_, level_, occluded_, worst_})
    footer->addWidget(control);
  footer->addWidget(values_, 1);
  auto* layout = new QVBoxLayout(this);
  layout->setSpacing(3);
  layout->addLayout(grid_, 1);
  layout->addWidget(matches_);
  layout->addWidget(why_);
  layout->addLayout(footer);
}

ResultView::Showing AttentionView::read(const Run& run, const Case& reference, const Case& kernel) {
  const Attention data = Attention::load(run, reference, kernel);
  return
      [this, &kernel, data, occluders = data.groundTruth.pixels ? occludersOf(data.groundTruth) : Layer()] {
        present(data, occluders, kernel);
      };
}

void AttentionView::present(const Attention& data, const Layer& occluders, const Case& kernel) {
  const Attention before = std::exchange(data_, data);
  occluders_ = occluders;
  const auto searched = kernel.params.find("disparities");
  const auto* count =
      searched != kernel.params.end() ? std::get_if<std::int64_t>(&searched->second) : nullptr;
  searched_ = count != nullptr ? *count : 0;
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
  occluded_->setVisible(static_cast<bool>(occluders_.pixels));
  showLeft();
  paint(received_, tr("Attention received"), data_.received, {Ramp::Heat, 0, 3});
  offerWorstError(*worst_, data_.worstOfAll.has_value());
  level_->setMaximum(data_.levels - 1);
  level_->setVisible(data_.levels > 1);
  showOutputs();
  showLevel();
}

void AttentionView::goToError() {
  if (!data_.worstOfAll) return;
  const Spot spot = spotAt(data_.worstOfAll->x, data_.worstOfAll->y);
  framing_->closeIn(spot, 3.0 * static_cast<double>(data_.left.stride));
  select(data_.snap(spot.x, spot.y));
}

void AttentionView::showLeft() {
  if (!occluders_.pixels || !occluded_->isChecked())
    return paint(left_, tr("Left: click a pixel"), data_.left);
  left_.scene->show([left = data_.left.pixels, hidden = occluders_.pixels] { return hatched(left, hidden); },
                    data_.left.stride);
  left_.panel->describe(tr("Left: click a pixel; hatched ones are occluded"));
}

void AttentionView::showLevel() {
  const Layer level = level_->value() == 0 ? data_.right : data_.rightAt(level_->value());
  right_.scene->show(level.pixels, level.stride, level.stride > data_.right.stride);
  right_.panel->describe(data_.groundTruth.pixels ? tr("Right: ○ where it looks, ◇ its true match")
                                                  : tr("Right: where it looks, by weight"));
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
  std::vector<Ring> matches;
  QStringList weights;
  for (const auto& [x, overall] : data_.matchesOf(pixel)) {
    if (overall == 0) continue;
    const float weight = overall * data_.weightFractionAt(level_->value());
    matches.push_back(
        {spotAt(x, pixel.y), 2.5 + 11 * std::sqrt(weight), kMatch});  // the area follows the weight
    weights << tr("x %1 (%2%)").arg(x).arg(100 * weight, 0, 'f', 1);
  }
  std::vector<Ring> marks{query};
  for (const auto& [x, y] : data_.worst) marks.push_back({spotAt(x, y), 4, kWorst});
  for (const auto* part : {&left_, &reference_, &kernel_}) part->scene->setRings({query});
  if (const float disparity = data_.groundTruth.pixels ? valueAt(data_.groundTruth, pixel) : NAN;
      std::isfinite(disparity))
    matches.push_back({{static_cast<double>(pixel.x) - disparity, static_cast<double>(pixel.y)},
                       9,
                       kTrueMatch,
                       /*square=*/true});
  right_.scene->setRings(matches);
  difference_.scene->setRings(marks);
  for (const auto* part : {&left_, &right_, &received_, &reference_, &kernel_, &difference_})
    part->panel->view()->refresh();

  matches_->setText(tr("Pixel (%1, %2) looks at %3 on level %4.")
                        .arg(pixel.x)
                        .arg(pixel.y)
                        .arg(weights.join(", "))
                        .arg(level_->value()));
  why_->setText(qt(explainMatch(data_, occluders_, pixel, searched_)));
  describe(pixel);
}

void AttentionView::describe(Attention::Pixel pixel) {
  QString text = tr("Disparity at (%1, %2): reference %3, kernel %4")
                     .arg(pixel.x)
                     .arg(pixel.y)
                     .arg(valueAt(data_.reference.disparity, pixel), 0, 'f', 2)
                     .arg(valueAt(data_.kernel.disparity, pixel), 0, 'f', 2);
  if (data_.groundTruth.pixels) {
    const float disparity = valueAt(data_.groundTruth, pixel);
    text += std::isnan(disparity) ? tr(", ground truth unknown")
                                  : tr(", ground truth %1").arg(disparity, 0, 'f', 2);
  }
  values_->setText(text);
}

}  // namespace ks::ui
