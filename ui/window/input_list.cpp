#include "ui/window/input_list.h"

#include <QScrollArea>
#include <QTimer>
#include <QVBoxLayout>
#include <algorithm>

#include "profiling/io/port_names.h"
#include "ui/models/file_stamp.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

constexpr int kMaxInputRows = 5;
constexpr int kMinFactsHeight = 30;

std::string stampsOf(const Input& input) {
  std::string stamps;
  for (const auto& file : input.facts.files) stamps += stampOf(file.path) + "\n";
  return stamps;
}

// A file can give cause for any number of notes.
QScrollArea* scrolling(QLabel* label) {
  label->setAlignment(Qt::AlignTop);
  auto* area = new QScrollArea;
  area->setWidget(label);
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  area->setMinimumHeight(kMinFactsHeight);
  area->setAccessibleName(InputList::tr("Facts of the input"));
  area->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  return area;
}

}  // namespace

InputList::InputList() : inputList_(new QListWidget), facts_(mutedLabel({}, true)) {
  setUpAsList(*inputList_, "inputs", tr("Inputs"));
  facts_->setObjectName("input-facts");
  facts_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  columns_->setObjectName("input-columns");
  columns_->setAccessibleName(tr("Floats in a row of the raw file"));
  columns_->setRange(3, 4096);
  columns_->setSuffix(tr(" floats in a row"));
  columns_->setKeyboardTracking(false);
  connect(columns_, &QSpinBox::valueChanged, this, [this](int columns) {
    OpenTarget item = current().from;
    item.options.columns = columns;
    emit rereadWanted(item);
  });
  toCloud_->setObjectName("to-cloud");
  toCloud_->setText(tr("Turn its disparity into a cloud"));
  connect(toCloud_, &QPushButton::clicked, this, [this] {
    OpenTarget item = current().from;
    item.options.asCloud = true;
    emit rereadWanted(item);
  });
  inputList_->setContextMenuPolicy(Qt::ActionsContextMenu);
  inputList_->addAction(tr("&Close"), QKeySequence::Delete, this, &InputList::closeWanted)
      ->setShortcutContext(Qt::WidgetShortcut);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(4);
  layout->addWidget(inputList_);
  layout->addWidget(scrolling(facts_), 1);
  layout->addWidget(columns_);
  layout->addWidget(toCloud_);

  add(tr("built-in street sweep"), {kCloud, nullptr});
  add(tr("built-in street pair"), {kPair, nullptr});
  selectInput(0);
  connect(inputList_, &QListWidget::currentRowChanged, this, [this] {
    describeInput();
    emit inputChosen();
  });
  // These bring the selected input's picture back in a run's place.
  connect(inputList_, &QListWidget::itemClicked, this, &InputList::inputChosen);
  connect(inputList_, &QListWidget::itemActivated, this, &InputList::inputChosen);
}

int InputList::wantedHeight() const {
  return layout()->minimumSize().height() - kMinFactsHeight +
         std::max(facts_->heightForWidth(width()), kMinFactsHeight);
}

void InputList::add(const QString& name, Entry entry) {
  inputs_.push_back(std::move(entry));
  inputList_->addItem(name);
}

void InputList::addInput(const std::shared_ptr<const Input>& input, const OpenTarget& from, bool selects) {
  const auto same = std::ranges::find_if(inputs_, [&](const Entry& entry) {
    return entry.isFrom(from) || (entry.input && entry.kind == kPair && entry.isOf(&input->facts));
  });
  const auto row = static_cast<int>(same - inputs_.begin());
  if (same == inputs_.end()) add({}, {});
  inputs_[row] = {input->kind, input, from, stampsOf(*input)};
  inputList_->item(row)->setText(qt(input->name));
  inputList_->item(row)->setToolTip(plainTip(qt(from.path.string())));
  if (selects) selectInput(row);
}

void InputList::closeInput() {
  if (!input()) return;
  const int row = inputList_->currentRow();
  const int builtIn = kind() == kPair ? 1 : 0;
  const QSignalBlocker notTheUser(inputList_);
  inputs_.erase(inputs_.begin() + row);
  delete inputList_->item(row);
  selectInput(builtIn);
}

bool InputList::has(const OpenTarget& item) const {
  return std::ranges::any_of(inputs_, [&](const Entry& entry) { return entry.isFrom(item); });
}

std::vector<std::filesystem::path> InputList::files() const {
  std::vector<std::filesystem::path> paths;
  for (const Entry& entry : inputs_) {
    if (!entry.input) continue;
    for (const auto& file : entry.input->facts.files) paths.emplace_back(file.path);
  }
  return paths;
}

std::optional<OpenTarget> InputList::outdated() const {
  return input() && stampsOf(*input()) != current().stamps ? std::optional(current().from) : std::nullopt;
}

bool InputList::Entry::isFrom(const OpenTarget& item) const {
  const auto clouds = [](const OpenTarget& each) {
    return OpenTarget{each.path, false, {}, each.more}.location(false).paths;
  };
  return input && clouds(from) == clouds(item) && from.options.asCloud == item.options.asCloud;
}

bool InputList::Entry::isOf(const InputFacts* facts) const {
  return facts != nullptr && facts->kind == kind &&
         std::ranges::equal(facts->files, input ? input->facts.files : std::vector<InputFile>(), {},
                            &InputFile::sha256, &InputFile::sha256);
}

int InputList::Entry::fitOf(const OpSpec& spec) const {
  if (!input) return kind == spec.input ? 1 : 0;
  if (!hasPortsOf(*input, spec)) return maySuit(*input, spec) ? 1 : 0;
  const PortNames names = matchNames(*input, spec);
  // A cloud with features is not a capture of the op that happens to take just those.
  if (!spec.isUsers() && names.contains("points") && names.contains("features") &&
      names.size() == 2 + names.count("lengths"))
    return 1;
  return 1 + static_cast<int>(std::ranges::count_if(
                 spec.inputs, [&](const PortSpec& port) { return names.contains(port.name); }));
}

void InputList::selectInputFor(const OpSpec& spec) {
  if (spec.input == kGenerated && std::ranges::count(inputs_, spec.input, &Entry::kind) == 0)
    add(tr("generated tensors"), {kGenerated, nullptr});
  if (fitOf(spec) > 0) return;
  const auto best = std::ranges::max_element(
      inputs_, {}, [&](const Entry& entry) { return entry.fitOf(spec) > 0 ? entry.lastUsed : -1; });
  if (best->fitOf(spec) > 0) selectInput(static_cast<int>(best - inputs_.begin()));
}

void InputList::selectInputWith(const InputFacts* facts) {
  const auto found = std::ranges::find_if(inputs_, [&](const Entry& entry) { return entry.isOf(facts); });
  ofRun_ = facts != nullptr ? std::optional(*facts) : std::nullopt;
  isAbsent_ = found == inputs_.end();
  if (found != inputs_.end() && !isSelected(facts)) {
    selectInput(static_cast<int>(found - inputs_.begin()));
  } else {
    describeInput();
  }
}

void InputList::selectInput(int row) {
  const QSignalBlocker notTheUser(inputList_);
  inputList_->setCurrentRow(row);
  describeInput();
}

void InputList::describeInput() {
  inputs_.at(inputList_->currentRow()).lastUsed = ++uses_;
  // Once the controls below have taken their room.
  QTimer::singleShot(0, this, [this] {
    layout()->activate();
    inputList_->scrollToItem(inputList_->currentItem());
  });
  QStringList lines;
  if (ofRun_ && isAbsent_) {
    lines << tr("This run was made on %1, which is not open here. A new run would use the selected input.")
                 .arg(qt(ofRun_->name));
    for (const auto& line : ks::describeInput(*ofRun_)) lines << qt(line);
  } else if (input()) {
    for (const auto& line : ks::describeInput(input()->facts)) lines << qt(line);
  } else if (current().kind == kGenerated) {
    lines << tr("Random values, as the op's spec asks. Drop tensors named after its ports to use your own.");
  } else {
    lines << tr("A street that KernelScope ray-casts itself. Drop your own cloud or pair on the window.");
  }
  if (ofRun_) {
    for (const auto& note : ofRun_->portNotes) lines << qt(note);
  }
  facts_->setText(lines.join('\n'));
  inputList_->setFixedHeight(heightOfRows(*inputList_, kMaxInputRows));
  updateGeometry();
  const int columns = input() ? input()->facts.cloud.value_or(CloudFacts()).rawColumns.value_or(0) : 0;
  const QSignalBlocker notTheUser(columns_);
  columns_->setVisible(columns > 0);
  columns_->setValue(columns);
  toCloud_->setVisible(current().kind == kPair);
}

}  // namespace ks::ui
