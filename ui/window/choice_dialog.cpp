#include "ui/window/choice_dialog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <QDialogButtonBox>
#include <QFrame>
#include <QRadioButton>

#include "kernels/core/views.h"
#include "profiling/base/text.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

constexpr std::int64_t kMaxPoints = 100'000;
constexpr std::int64_t kLongestSide = 600;

// Of [N,3], or the first cloud of [B,N,3].
Array somePointsOf(const Array& points, std::int64_t count) {
  std::vector<std::int64_t> rows;
  for (std::int64_t row = 0; row < count; row += (count / kMaxPoints) + 1) rows.push_back(row);
  return points.reshaped({points.size() / 3, 3}).taken(rows);
}

std::string firstValuesOf(const Array& tensor) {
  const auto join = [&](auto values) {
    const auto first = values.first(std::min<std::size_t>(values.size(), 12));
    return fmt::format("{}{}", fmt::join(first, ", "), first.size() < values.size() ? ", …" : "");
  };
  if (tensor.dtype() == DType::Float32) return join(tensor.values<float>());
  return tensor.dtype() == DType::Int32 ? join(tensor.values<std::int32_t>())
                                        : join(tensor.values<std::int64_t>());
}

}  // namespace

ChoiceDialog::ChoiceDialog(const OpenTarget& item, const AmbiguousInput& question, QWidget* parent)
    : QDialog(parent), choices_(question.choices) {
  setObjectName("choices");
  setWindowTitle(tr("How should this be read?"));
  auto* cause = headingLabel(qt(question.cause) + ".");
  cause->setWordWrap(true);
  auto* cards = new QGridLayout;
  const int count = static_cast<int>(choices_.size());
  const int across = count == 4 ? 2 : std::min(count, 3);
  for (int i = 0; i < count; ++i) {
    items_.push_back(item.settled(choices_[i]));
    cards->addWidget(addCard(choices_[i]), i / across, i % across);
    cards->setColumnStretch(i % across, 1);
    cards->setRowStretch(i / across, 1);
  }
  buttons_.button(0)->setChecked(true);
  auto* actions = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
  connect(actions, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(actions, &QDialogButtonBox::rejected, this, &QDialog::reject);
  auto* layout = new QVBoxLayout(this);
  layout->setSpacing(10);
  layout->addWidget(cause);
  layout->addLayout(cards, 1);
  layout->addWidget(actions);
  resize(std::max(across, 2) * 380, count > across ? 760 : 500);
  readPreview(0);
}

QWidget* ChoiceDialog::addCard(const AmbiguousInput::Choice& choice) {
  Card& card = cards_.emplace_back();
  auto* frame = new QFrame;
  frame->setFrameShape(QFrame::StyledPanel);
  QString meaning = qt(choice.meaning).replace("&", "&&");
  auto* button = new QRadioButton(meaning.replace(0, 1, meaning.left(1).toUpper()));
  button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  button->setToolTip(plainTip(qt(choice.meaning)));
  buttons_.addButton(button, static_cast<int>(cards_.size()) - 1);
  card.facts = mutedLabel(tr("Reading…"), true);
  card.facts->setObjectName("choice-facts");
  card.facts->setAlignment(Qt::AlignTop);
  auto* layout = new QVBoxLayout(frame);
  layout->addWidget(button);
  layout->addWidget(mutedLabel(qt(forShell(choice.flags))));
  for (Panel* panel : {card.cloud.panel, card.image.panel}) {
    layout->addWidget(panel, 100);
    linkViews({panel->view()});
    panel->hide();
  }
  layout->addWidget(card.colours);
  card.colours->hide();
  layout->addWidget(card.facts, 1);
  return frame;
}

ChoiceDialog::Preview ChoiceDialog::previewOf(const OpenTarget& item, const std::string& array,
                                              const Progress& progress) {
  constexpr std::size_t kMaxLines = 4;
  Preview preview;
  try {
    const Input input = item.load(progress);
    preview.lines = describeInput(input.facts);
    if (const auto tensor = input.tensors.find(array); tensor != input.tensors.end()) {
      const Shape& shape = tensor->second.shape();
      preview.lines = {firstValuesOf(tensor->second)};
      if (shape.size() >= 2 && shape.back() == 3 && tensor->second.dtype() == DType::Float32)
        preview.points = somePointsOf(tensor->second, std::min(shape.end()[-2], tensor->second.size()));
    } else if (input.kind == kCloud) {
      preview.points = somePointsOf(input.arrays.at("points"), input.arrays.at("points").dim(0));
    } else if (input.kind == kPair) {
      preview.isDisparity = input.arrays.contains("truth");
      const Array& image = input.arrays.at(preview.isDisparity ? "truth" : "left");
      preview.image = image.thinned(thinnedSize(std::max(image.dim(0), image.dim(1)), kLongestSide));
    }
    preview.lines.resize(std::min(preview.lines.size(), kMaxLines));
  } catch (const AmbiguousInput& next) {
    preview.lines = {next.cause};
  } catch (const InputError& error) {
    preview.lines = {error.what()};
  }
  return preview;
}

// One after another, so that only one copy of a large file is in memory.
void ChoiceDialog::readPreview(std::size_t index) {
  if (index == items_.size()) return;
  reading_.start(
      [this, index, item = items_[index], array = choices_[index].array](const Progress& progress) {
        return [this, index, preview = previewOf(item, array, progress)] {
          present(*std::next(cards_.begin(), static_cast<std::ptrdiff_t>(index)), preview);
          readPreview(index + 1);
        };
      });
}

void ChoiceDialog::present(Card& card, const Preview& preview) {
  card.facts->setText(qt(fmt::format("{}", fmt::join(preview.lines, "\n"))));
  if (preview.points && preview.points.size() > 0) {
    *card.orbit = Orbit::fitting(preview.points);
    card.colours->setCloud(preview.points, {}, {});
    card.colours->draw(card.cloud, {}, {});
    card.cloud.panel->show();
  }
  if (!preview.image) return;
  *card.framing =
      Framing::whole({static_cast<int>(preview.image.dim(1)), static_cast<int>(preview.image.dim(0))});
  if (preview.isDisparity) {
    const ColourMap colours{Ramp::Depth, 0,
                            percentile(sampleOf(preview.image.reshaped({preview.image.size()})), 0.99)};
    card.image.scene->show(preview.image, colours, 1);
    card.image.panel->describe(tr("Ground truth"), colours, tr("px"));
  } else {
    card.image.scene->show(preview.image, 1);
    card.image.panel->describe(tr("Left"));
  }
  card.image.panel->show();
}

}  // namespace ks::ui
