#include "ui/pictures/input_view.h"

#include <QGridLayout>
#include <numeric>

namespace ks::ui {
namespace {

constexpr std::int64_t kLongestSide = 1600;

Arrays firstCloudOf(Arrays arrays) {
  if (!arrays.contains("lengths")) return arrays;
  std::vector<std::int64_t> first(arrays.at("lengths").values<std::int64_t>()[0]);
  std::iota(first.begin(), first.end(), 0);
  for (const char* name : {"points", "colours", "intensity"}) {
    if (arrays.contains(name)) arrays[name] = arrays.at(name).taken(first);
  }
  return arrays;
}

}  // namespace

InputView::InputView() {
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins({});
  grid->addWidget(cloud_.panel, 0, 0, 1, 2);
  grid->addWidget(left_.panel, 1, 0);
  grid->addWidget(right_.panel, 1, 1);
  grid->addWidget(groundTruth_.panel, 2, 0, 1, 2);
  grid->addWidget(colours_, 3, 0, Qt::AlignLeft);
  grid->addWidget(tools_, 3, 1, Qt::AlignRight);
  for (const int column : {0, 1}) grid->setColumnStretch(column, 1);
  linkViews({cloud_.panel->view()});
  linkViews({left_.panel->view(), right_.panel->view(), groundTruth_.panel->view()});
  tools_->allowPicking();
  connect(colours_, &QComboBox::activated, this, [this] { colours_->draw(cloud_, title_, {}); });
  showParts({}, false);
}

void InputView::showParts(const std::string& kind, bool hasGroundTruth) {
  for (QWidget* part : std::initializer_list<QWidget*>{cloud_.panel, colours_, tools_})
    part->setVisible(kind == kCloud);
  for (Panel* panel : {left_.panel, right_.panel}) panel->setVisible(kind == kPair);
  groundTruth_.panel->setVisible(hasGroundTruth);
}

void InputView::clear() {
  reading_.cancel();
  colours_->setCloud({}, {}, {});
  cloud_.scene->show({});
  showParts({}, false);
}

void InputView::present(const std::string& kind, const std::shared_ptr<const Input>& input) {
  reading_.start([this, kind, input](const Progress& /*progress*/) -> std::function<void()> {
    const auto shown = input ? input : std::make_shared<const Input>(sampleInput(kind));
    if (kind == kCloud)
      return [this, shown, arrays = firstCloudOf(shown->arrays)] { presentCloud(arrays, &shown->facts); };
    const Array& left = shown->arrays.at("left");
    const Size size{static_cast<int>(left.dim(1)), static_cast<int>(left.dim(0))};
    const auto stride = thinnedSize(std::max(size.width, size.height), kLongestSide);
    Arrays images;
    for (const char* name : {"left", "right", "truth"}) {
      if (shown->arrays.contains(name)) images[name] = shown->arrays.at(name).thinned(stride);
    }
    return [this, images, size, stride] { presentPair(images, size, stride); };
  });
}

void InputView::presentCloud(const Arrays& arrays, const InputFacts* facts) {
  const auto part = [&](const char* name) { return arrays.contains(name) ? arrays.at(name) : Array(); };
  showParts(kCloud, false);
  *orbit_ = Orbit::fitting(part("points"));
  title_ = arrays.contains("lengths") ? tr("The batch's first cloud") : tr("The cloud");
  tools_->setFacts(facts);
  colours_->setCloud(part("points"), part("colours"), part("intensity"));
  colours_->draw(cloud_, title_, {});
}

void InputView::presentPair(const Arrays& arrays, Size size, std::int64_t stride) {
  showParts(kPair, arrays.contains("truth"));
  *framing_ = Framing::whole(size);
  left_.scene->show(arrays.at("left"), stride);
  left_.panel->describe(tr("Left"));
  right_.scene->show(arrays.at("right"), stride);
  right_.panel->describe(tr("Right"));
  if (!arrays.contains("truth")) return;
  const Array& disparity = arrays.at("truth");
  const ColourMap colours{Ramp::Depth, 0, percentile(sampleOf(disparity.reshaped({disparity.size()})), 0.99)};
  groundTruth_.scene->show(disparity, colours, stride);
  groundTruth_.panel->describe(tr("Ground-truth disparity"), colours, tr("px"));
}

}  // namespace ks::ui
