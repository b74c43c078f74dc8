#include "ui/views/input_view.h"

#include <QGridLayout>

#include "profiling/run/wording.h"
#include "ui/models/text.h"
#include "ui/views/style.h"

namespace ks::ui {
namespace {

constexpr std::int64_t kMostPoints = 300'000;
constexpr std::int64_t kLongestSide = 1600;

}  // namespace

InputView::InputView() : hint_(cloudHint()) {
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins({});
  grid->addWidget(cloud_.panel, 0, 0, 1, 2);
  grid->addWidget(left_.panel, 1, 0);
  grid->addWidget(right_.panel, 1, 1);
  grid->addWidget(truth_.panel, 2, 0, 1, 2);
  grid->addWidget(colours_, 3, 0, Qt::AlignLeft);
  grid->addWidget(hint_, 3, 1);
  for (const int column : {0, 1}) grid->setColumnStretch(column, 1);
  linkViews({cloud_.panel->view()});
  linkViews({left_.panel->view(), right_.panel->view(), truth_.panel->view()});
  connect(colours_, &QComboBox::activated, this, [this] { colours_->draw(cloud_, title_, {}); });
}

bool InputView::present(const Input& input) {
  for (QWidget* part : std::initializer_list<QWidget*>{cloud_.panel, colours_, hint_})
    part->setVisible(input.kind == kCloud);
  for (Panel* panel : {left_.panel, right_.panel}) panel->setVisible(input.kind == kPair);
  truth_.panel->setVisible(input.arrays.contains("truth"));
  if (input.kind == kCloud) presentCloud(input.arrays);
  if (input.kind == kPair) presentPair(input.arrays);
  return input.kind != kTensors;
}

void InputView::presentCloud(const Arrays& arrays) {
  const bool isBatch = arrays.contains("lengths");
  const auto count = isBatch ? arrays.at("lengths").values<std::int64_t>()[0] : arrays.at("points").dim(0);
  std::vector<std::int64_t> shown;
  for (std::int64_t i = 0; i < count; i += (count + kMostPoints - 1) / kMostPoints) shown.push_back(i);
  const auto part = [&](const char* name) {
    return arrays.contains(name) ? arrays.at(name).taken(shown) : Array();
  };
  const Array points = part("points");
  *orbit_ = Orbit::fitting(points);
  title_ = isBatch ? tr("The batch's first cloud") : tr("The cloud");
  if (points.dim(0) < count) title_ += tr(": %1 of its points").arg(qt(formatCount(points.dim(0))));
  colours_->setCloud(points, part("colours"), part("intensity"), /*preferOwn=*/true);
  colours_->draw(cloud_, title_, {});
}

void InputView::presentPair(const Arrays& arrays) {
  const Array& left = arrays.at("left");
  const auto stride = (std::max(left.dim(0), left.dim(1)) + kLongestSide - 1) / kLongestSide;
  *framing_ = Framing::whole({static_cast<int>(left.dim(1)), static_cast<int>(left.dim(0))});
  left_.scene->show(left.thinned(stride), stride);
  left_.panel->describe(tr("Left"));
  right_.scene->show(arrays.at("right").thinned(stride), stride);
  right_.panel->describe(tr("Right"));
  if (!arrays.contains("truth")) return;
  const Array truth = arrays.at("truth").thinned(stride);
  const ColourMap colours{Ramp::Depth, 0, percentile(truth.values<float>(), 0.99)};
  truth_.scene->show(colours.paint(truth), stride);
  truth_.panel->describe(tr("True disparity"), colours, tr("px"));
}

}  // namespace ks::ui
