#include "ui/pictures/input_view.h"

#include <QGridLayout>
#include <numeric>

namespace ks::ui {
namespace {

constexpr std::int64_t kLongestSide = 1600;

Arrays cloudOfBatch(Arrays arrays, std::int64_t item) {
  if (!arrays.contains("lengths")) return arrays;
  const auto lengths = arrays.at("lengths").values<std::int64_t>();
  std::vector<std::int64_t> rows(lengths[item]);
  std::iota(rows.begin(), rows.end(), std::reduce(lengths.begin(), lengths.begin() + item));
  for (const char* name : {"points", "colours", "intensity"}) {
    if (arrays.contains(name)) arrays[name] = arrays.at(name).taken(rows);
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
  auto* choices = new QHBoxLayout;
  choices->addWidget(colours_);
  choices->addWidget(items_);
  grid->addLayout(choices, 3, 0, Qt::AlignLeft);
  connect(items_, &ItemChooser::itemChosen, this, &InputView::showItem);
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
  recent_.removeIf(std::mem_fn(&Subject::isClosed));
  colours_->setCloud({}, {}, {});
  cloud_.scene->show({});
  items_->hide();
  showParts({}, false);
}

void InputView::present(const std::string& kind, const std::shared_ptr<const Input>& input) {
  const bool isBatch = input && kind == kCloud && input->arrays.contains("lengths");
  items_->setBatch(isBatch ? input->arrays.at("lengths").size() : 1);
  subject_ = {kind, input, input.get()};
  showItem();
}

void InputView::showItem() {
  reading_.cancel();
  recent_.removeIf(std::mem_fn(&Subject::isClosed));
  subject_.item = items_->item();
  expirePictures(*this);
  if (const Showing* show = recent_.find(subject_)) return (*show)();
  colours_->setCloud({}, {}, {});
  showParts({}, false);
  reading_.start([this, subject = subject_, input = subject_.input.lock()](const Progress& /*progress*/) {
    const Showing show = input ? read(*input, subject.item) : read(sampleInput(subject.kind), 0);
    return [this, subject, show] {
      recent_.put(subject, show);
      show();
    };
  });
}

InputView::Showing InputView::read(const Input& input, std::int64_t item) {
  if (input.kind == kCloud)
    return [this, facts = input.facts, arrays = cloudOfBatch(input.arrays, item)] {
      presentCloud(arrays, &facts);
    };
  const Array& left = input.arrays.at("left");
  const Size size{static_cast<int>(left.dim(1)), static_cast<int>(left.dim(0))};
  const auto stride = thinnedSize(std::max(size.width, size.height), kLongestSide);
  Arrays images;
  for (const char* name : {"left", "right", "truth"}) {
    if (input.arrays.contains(name)) images[name] = input.arrays.at(name).thinned(stride);
  }
  return [this, images, size, stride] { presentPair(images, size, stride); };
}

void InputView::presentCloud(const Arrays& arrays, const InputFacts* facts) {
  const auto part = [&](const char* name) { return arrays.contains(name) ? arrays.at(name) : Array(); };
  showParts(kCloud, false);
  *orbit_ = Orbit::fitting(part("points"));
  title_ = arrays.contains("lengths") ? tr("Cloud %1 of the batch").arg(items_->item()) : tr("The cloud");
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
