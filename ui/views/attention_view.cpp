#include "ui/views/attention_view.h"

#include <QBoxLayout>
#include <array>
#include <cmath>

#include "ui/models/text.h"
#include "ui/views/style.h"

namespace ks::ui {
namespace {

constexpr Rgb kQuery{255, 255, 255};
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

AttentionView::AttentionView() : quantity_(new QComboBox), looks_(plainLabel({}, true)) {
  quantity_->setObjectName("attention-quantity");
  quantity_->addItems({tr("Output as disparity"), tr("Output as warped colour")});
  connect(quantity_, &QComboBox::currentIndexChanged, this, &AttentionView::showOutputs);
  looks_->setObjectName("attention-looks");

  grid_->setHorizontalSpacing(10);
  arrange(false);
  QList<SceneWidget*> views;
  for (const auto* part : {&left_, &right_, &received_, &reference_, &kernel_, &difference_}) {
    SceneWidget* view = views.emplace_back(part->panel->view());
    // The others are in the right image's frame, where a pixel is no query.
    if (part == &right_ || part == &received_) continue;
    view->setCursor(Qt::CrossCursor);
    connect(view, &SceneWidget::clicked, this, [this, part, view](QPointF position) {
      const Spot spot = part->scene->toImage(view->viewSize(), position.x(), position.y());
      select(data_.snap(spot.x, spot.y));
    });
  }
  linkViews(views);
  auto* footer = new QHBoxLayout;
  footer->addWidget(looks_, 1);
  footer->addWidget(quantity_);
  auto* layout = new QVBoxLayout(this);
  layout->addLayout(grid_, 1);
  layout->addLayout(footer);
}

void AttentionView::arrange(bool wideImages) {
  const int columns = wideImages ? 2 : 3;
  const auto order = wideImages
                         ? std::array{&left_, &right_, &reference_, &kernel_, &received_, &difference_}
                         : std::array{&left_, &right_, &received_, &reference_, &kernel_, &difference_};
  int place = 0;
  for (const auto* part : order) {
    grid_->removeWidget(part->panel);
    grid_->addWidget(part->panel, place / columns, place % columns);
    ++place;
  }
  for (int column = 0; column < 3; ++column) grid_->setColumnStretch(column, column < columns ? 1 : 0);
}

void AttentionView::present(const Run& run, const Case& reference, const Case& kernel) {
  const Attention before = std::exchange(data_, Attention::load(run, reference, kernel));
  variant_ = qt(kernel.variant);
  if (before.left.pixels != data_.left.pixels) {
    *framing_ = Framing::whole({static_cast<int>(data_.width), static_cast<int>(data_.height)});
    arrange(2 * data_.width > 5 * data_.height);
    selected_ = {data_.width * 3 / 4, data_.height * 2 / 3};
  }
  if (!data_.worst.empty()) selected_ = data_.worst.front();
  paint(left_, tr("Left: click a pixel"), data_.left);
  paint(right_, tr("Right: where it looks, by weight"), data_.right);
  paint(received_, tr("Attention received"), data_.received, {Ramp::Heat, 0, 3});
  showOutputs();
  const Spot spot = spotAt(selected_.x, selected_.y);
  select(data_.snap(spot.x, spot.y));
}

void AttentionView::showOutputs() {
  const bool disparity = quantity_->currentIndex() == 0;
  const QString kernelTitle = tr("Kernel: %1").arg(variant_);
  if (disparity) {
    const Layer& scale = data_.truth.pixels ? data_.truth : data_.reference.disparity;
    const ColourMap colours{Ramp::Depth, 0,
                            std::max(std::ceil(percentile(scale.pixels.values<float>(), 0.99)), 1.0F)};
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
  const Ring query{spotAt(pixel.x, pixel.y), 6, kQuery};
  std::vector<Ring> looks;
  QStringList shares;
  for (const auto& [x, weight] : data_.looksFrom(pixel)) {
    if (weight == 0) continue;
    looks.push_back(
        {spotAt(x, pixel.y), 2.5 + 11 * std::sqrt(weight), kLook});  // the area follows the weight
    shares << tr("x %1 (%2%)").arg(x).arg(100 * weight, 0, 'f', 0);
  }
  std::vector<Ring> marks{query};
  for (const auto& [x, y] : data_.worst) marks.push_back({spotAt(x, y), 4, kWorst});
  for (const auto* part : {&left_, &reference_, &kernel_}) part->scene->setRings({query});
  right_.scene->setRings(looks);
  difference_.scene->setRings(marks);
  for (const auto* part : {&left_, &right_, &reference_, &kernel_, &difference_})
    part->panel->view()->refresh();

  QString text = tr("Pixel (%1, %2) looks at %3.  Disparity: reference %4, kernel %5")
                     .arg(pixel.x)
                     .arg(pixel.y)
                     .arg(shares.join(", "))
                     .arg(valueAt(data_.reference.disparity, pixel), 0, 'f', 2)
                     .arg(valueAt(data_.kernel.disparity, pixel), 0, 'f', 2);
  if (data_.truth.pixels) {
    const float truth = valueAt(data_.truth, pixel);
    text += std::isnan(truth) ? tr(", truth unknown") : tr(", truth %1").arg(truth, 0, 'f', 2);
  }
  looks_->setText(text + ".");
}

}  // namespace ks::ui
