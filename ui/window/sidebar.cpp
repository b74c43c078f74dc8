#include "ui/window/sidebar.h"

#include <QScrollArea>
#include <QTimer>
#include <QVBoxLayout>
#include <algorithm>

#include "ui/models/text.h"
#include "ui/views/style.h"

namespace ks::ui {
namespace {

void styleList(QListWidget* list, const QString& name) {
  list->setObjectName(name);
  list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list->setTextElideMode(Qt::ElideMiddle);
  list->setSpacing(1);
  list->setMinimumHeight(56);
  list->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
}

// A file can give cause for any number of notes.
QScrollArea* scrolling(QLabel* label) {
  label->setAlignment(Qt::AlignTop);
  auto* area = new QScrollArea;
  area->setWidget(label);
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  area->setMinimumHeight(52);
  area->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  return area;
}

}  // namespace

Sidebar::Sidebar() : inputList_(new QListWidget), facts_(mutedLabel({}, true)), params_(new ParamForm) {
  styleList(inputList_, "inputs");
  styleList(runList_, "runs");
  facts_->setObjectName("input-facts");
  facts_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  columns_->setObjectName("input-columns");
  columns_->setAccessibleName(tr("Floats in a row of the raw file"));
  columns_->setRange(3, 4096);
  columns_->setSuffix(tr(" floats in a row"));
  columns_->setKeyboardTracking(false);
  connect(columns_, &QSpinBox::valueChanged, this, [this](int columns) {
    Opening item = current().from;
    item.options.columns = columns;
    emit rereadWanted(item);
  });
  toCloud_->setObjectName("to-cloud");
  toCloud_->setText(tr("Turn its disparity into a cloud"));
  connect(toCloud_, &QPushButton::clicked, this, [this] {
    Opening item = current().from;
    item.options.asCloud = true;
    emit rereadWanted(item);
  });
  auto* layout = new QVBoxLayout(this);
  layout->addWidget(headingLabel(tr("Inputs")));
  layout->addWidget(inputList_, 2);
  layout->addWidget(scrolling(facts_), 3);
  layout->addWidget(columns_);
  layout->addWidget(toCloud_);
  layout->addWidget(codeList_);
  layout->addSpacing(6);
  layout->addWidget(headingLabel(tr("Runs")));
  layout->addWidget(runList_, 2);
  layout->addSpacing(6);
  layout->addWidget(headingLabel(tr("Parameters")));
  layout->addWidget(params_);
  layout->addWidget(mutedLabel(tr("Several values, with spaces between, make a sweep."), true));

  add(tr("built-in street sweep"), {kCloud, nullptr});
  add(tr("built-in street pair"), {kPair, nullptr});
  selectInput(0);
  connect(inputList_, &QListWidget::currentRowChanged, this, [this] {
    describeInput();
    emit inputChosen();
  });
  // A click on the selected input brings its picture back in a run's place.
  connect(inputList_, &QListWidget::itemClicked, this, [this] {
    if (!runList_->selectedItems().empty()) emit inputChosen();
  });
}

void Sidebar::add(const QString& name, Entry entry) {
  inputs_.push_back(std::move(entry));
  inputList_->addItem(name);
}

void Sidebar::addInput(const std::shared_ptr<const Input>& input, const Opening& from) {
  const auto same = std::ranges::find_if(inputs_, [&](const Entry& entry) {
    if (entry.input && entry.kind == kPair && input->kind == kPair)
      return entry.input->facts.at("files") == input->facts.at("files") || entry.from.path == from.path;
    return entry.from.path == from.path && entry.from.more == from.more &&
           entry.from.options.asCloud == from.options.asCloud;
  });
  const auto row = static_cast<int>(same - inputs_.begin());
  if (same == inputs_.end()) add({}, {});
  inputs_[row] = {input->kind, input, from};
  inputList_->item(row)->setText(qt(input->name));
  selectInput(row);
}

int Sidebar::Entry::fitOf(const OpSpec& spec) const {
  if (!input || !input->hasPortsOf(spec)) return kind == spec.input ? 1 : 0;
  return 1 + static_cast<int>(std::ranges::count_if(
                 spec.inputs, [&](const PortSpec& port) { return input->tensors.contains(port.name); }));
}

void Sidebar::selectInputFor(const OpSpec& spec) {
  if (spec.input == kGenerated && std::ranges::count(inputs_, spec.input, &Entry::kind) == 0)
    add(tr("generated tensors"), {kGenerated, nullptr});
  if (fitOf(spec) > 0) return;
  const auto best = std::ranges::max_element(
      inputs_, {}, [&](const Entry& entry) { return entry.fitOf(spec) > 0 ? entry.lastUsed : -1; });
  if (best->fitOf(spec) > 0) selectInput(static_cast<int>(best - inputs_.begin()));
}

void Sidebar::selectInputWith(const Json& files, const std::string& kind) {
  const auto has = [&](const Entry& entry) {
    return entry.kind == kind &&
           (entry.input ? entry.input->facts.value("files", Json::array()) == files : files.empty());
  };
  if (const auto found = std::ranges::find_if(inputs_, has); found != inputs_.end() && !has(current()))
    selectInput(static_cast<int>(found - inputs_.begin()));
}

void Sidebar::selectInput(int row) {
  const QSignalBlocker notTheUser(inputList_);
  inputList_->setCurrentRow(row);
  describeInput();
}

void Sidebar::describeInput() {
  inputs_.at(inputList_->currentRow()).lastUsed = ++uses_;
  // Once the parameters below have taken their room.
  QTimer::singleShot(0, this, [this] {
    layout()->activate();
    inputList_->scrollToItem(inputList_->currentItem());
  });
  QStringList lines;
  if (input()) {
    for (const auto& line : ks::describeInput(input()->facts)) lines << qt(line);
  } else if (current().kind == kGenerated) {
    lines << tr("Random values, as the op's spec asks. Drop tensors named after its ports to use your own.");
  } else {
    lines << tr("A street that KernelScope ray-casts itself. Drop your own cloud or pair on the window.");
  }
  facts_->setText(lines.join('\n'));
  const int columns = input() ? input()->facts.value("columns", 0) : 0;
  const QSignalBlocker notTheUser(columns_);
  columns_->setVisible(columns > 0);
  columns_->setValue(columns);
  toCloud_->setVisible(current().kind == kPair);
}

}  // namespace ks::ui
