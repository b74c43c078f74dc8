#include "ui/pictures/captured_attention_view.h"

#include <QBoxLayout>
#include <algorithm>
#include <cmath>

#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

using Grid = CapturedAttention::Grid;

constexpr Rgb kSample{255, 176, 46};

void frame(Framing& framing, Grid grid) {
  const Size size{static_cast<int>(grid.width), static_cast<int>(grid.height)};
  if (framing.image.width != size.width || framing.image.height != size.height)
    framing = Framing::whole(size);
}

void addRing(std::vector<Ring>& rings, Grid grid, std::int64_t query, double radius, Rgb colour) {
  const auto [row, column] = std::div(query - grid.start, grid.width);
  if (query >= grid.start && row < grid.height)
    rings.push_back({{static_cast<double>(column), static_cast<double>(row)}, radius, colour});
}

}  // namespace

CapturedAttentionView::CapturedAttentionView() {
  auto* footer = new QHBoxLayout;
  for (auto* box : {head_, level_}) {
    connect(box, &QSpinBox::valueChanged, this, &CapturedAttentionView::showMaps);
    footer->addWidget(box);
  }
  connect(worst_, &QPushButton::clicked, this, &CapturedAttentionView::goToError);
  footer->addWidget(worst_);
  footer->addWidget(values_, 1);

  auto* layout = new QVBoxLayout(this);
  for (const auto& parts : {std::vector{&value_, &received_}, {&reference_, &kernel_, &difference_}}) {
    auto* row = new QHBoxLayout;
    row->setSpacing(10);
    QList<SceneWidget*> views;
    for (const auto* part : parts) {
      row->addWidget(part->panel, 1);
      views << part->panel->view();
    }
    linkViews(views);
    layout->addLayout(row, 1);
  }
  layout->addWidget(details_);
  layout->addLayout(footer);
  const auto select = [this](Spot spot) {
    query_ = data_.snap(queryAt(spot));
    showQuery();
  };
  for (const auto* part : {&reference_, &kernel_, &difference_})
    followMouse(*part, select, [this](Spot spot) { describe(queryAt(spot)); });
}

std::int64_t CapturedAttentionView::queryAt(Spot spot) const {
  const Grid grid = data_.queriesAt(level_->value());
  const auto within = [](double at, std::int64_t size) {
    return std::clamp<std::int64_t>(std::llround(at), 0, size - 1);
  };
  return std::min(grid.start + within(spot.y, grid.height) * grid.width + within(spot.x, grid.width),
                  data_.kernelNorms.dim(0) - 1);
}

void CapturedAttentionView::describe(std::int64_t query) {
  const auto at = query * data_.heads() + head_->value();
  values_->setText(tr("Norm at query %1: reference %2, kernel %3")
                       .arg(query)
                       .arg(data_.referenceNorms.values<float>()[at], 0, 'g', 7)
                       .arg(data_.kernelNorms.values<float>()[at], 0, 'g', 7));
}

void CapturedAttentionView::goToError() {
  if (data_.worst.empty()) return;
  const auto [query, head] = data_.worst.front();
  query_ = data_.snap(query);
  head_->setValue(static_cast<int>(head));
  const auto shows = [&](int level) {
    const Grid grid = data_.queriesAt(level);
    return query >= grid.start && query < grid.start + grid.width * grid.height;
  };
  for (int level = 0; level <= level_->maximum() && !shows(level_->value()); ++level) level_->setValue(level);
  showMaps();
  describe(query);
}

ResultView::Showing CapturedAttentionView::read(const Run& run, const Case& reference, const Case& kernel) {
  return [this, &kernel, data = CapturedAttention::load(run, reference, kernel)] { present(data, kernel); };
}

void CapturedAttentionView::present(const CapturedAttention& data, const Case& kernel) {
  const CapturedAttention before = std::exchange(data_, data);
  variant_ = qt(kernel.variant);
  const QSignalBlocker headShownBelow(head_);
  const QSignalBlocker levelShownBelow(level_);
  head_->setMaximum(static_cast<int>(data_.heads()) - 1);
  level_->setMaximum(static_cast<int>(data_.levels.size()) - 1);
  if (before.received != data_.received) {
    const Grid grid = data_.queriesAt(level_->value());
    query_ = grid.start + grid.height / 2 * grid.width + grid.width / 2;
  }
  query_ = data_.snap(query_);
  offerWorstError(*worst_, !data_.worst.empty());
  showMaps();
  if (data_.wrong) goToError();
}

void CapturedAttentionView::showMaps() {
  const Grid level = data_.levels.at(level_->value());
  const Grid queries = data_.queriesAt(level_->value());
  frame(*pixels_, level);
  frame(*queries_, queries);
  const auto paint = [&](const PanelOf<ImageScene>& part, const QString& title, const Array& values,
                         Grid grid, Ramp ramp, const Array& scale, double fraction) {
    const Array range = CapturedAttention::mapOf(scale, head_->value(), grid);
    const ColourMap colours{ramp, ramp == Ramp::Heat ? 0 : percentile(range.values<float>(), 1 - fraction),
                            percentile(range.values<float>(), fraction)};
    part.scene->show(CapturedAttention::mapOf(values, head_->value(), grid), colours, 1);
    part.panel->describe(title, colours);
  };
  paint(value_, tr("Norm of the value, and the query's samples by weight"), data_.valueNorms, level,
        Ramp::Height, data_.valueNorms, 0.99);
  paint(received_, tr("Attention received"), data_.received, level, Ramp::Heat, data_.received, 0.995);
  paint(reference_, tr("Reference: norm, by query"), data_.referenceNorms, queries, Ramp::Depth,
        data_.referenceNorms, 0.99);
  paint(kernel_, tr("Kernel: %1").arg(variant_), data_.kernelNorms, queries, Ramp::Depth,
        data_.referenceNorms, 0.99);
  paint(difference_, tr("Difference"), data_.difference, queries, Ramp::Heat, data_.difference, 1);
  showQuery();
}

void CapturedAttentionView::showQuery() {
  std::vector<Ring> samples;
  QStringList places;
  for (const auto& [x, y, weight] : data_.samplesOf(query_, head_->value(), level_->value())) {
    places << tr("(%1, %2) %3%").arg(x, 0, 'f', 1).arg(y, 0, 'f', 1).arg(100 * weight, 0, 'f', 0);
    if (std::isfinite(x + y + weight))
      samples.push_back({{x, y}, 2.5 + 11 * std::sqrt(std::min(std::abs(weight), 1.0F)), kSample});
  }
  const Grid grid = data_.queriesAt(level_->value());
  std::vector<Ring> marks;
  addRing(marks, grid, query_, 6, kSelected);
  value_.scene->setRings(samples);
  reference_.scene->setRings(marks);
  kernel_.scene->setRings(marks);
  for (const auto& [query, head] : data_.worst) {
    if (data_.wrong) addRing(marks, grid, query, 4, kOnlyKernel);
  }
  difference_.scene->setRings(marks);
  for (const auto* part : {&value_, &reference_, &kernel_, &difference_}) part->panel->view()->refresh();
  details_->setText(tr("Query %1 samples %2. Click another.").arg(query_).arg(places.join(", ")));
  describe(query_);
}

}  // namespace ks::ui
