#include "ui/window/sidebar.h"

#include <QDateTime>
#include <QFileInfo>
#include <QScrollArea>
#include <QVBoxLayout>
#include <algorithm>

#include "ui/models/text.h"
#include "ui/views/style.h"

namespace ks::ui {
namespace {

QListWidget* makeList(const QString& name) {
  auto* list = new QListWidget;
  list->setObjectName(name);
  list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list->setTextElideMode(Qt::ElideMiddle);
  list->setSpacing(1);
  list->setMinimumHeight(56);
  list->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  return list;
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

QString runTitle(const QString& folder) {
  const QString name = QFileInfo(folder).fileName();
  const QString stamp = "yyyy-MM-dd_HH-mm-ss";
  const auto time = QDateTime::fromString(name.left(stamp.size()), stamp);
  return time.isValid() ? name.mid(stamp.size() + 1) + "  ·  " + time.toString("d MMM HH:mm:ss") : name;
}

Sidebar::Sidebar()
    : inputList_(makeList("inputs")),
      facts_(mutedLabel({}, true)),
      runList_(makeList("runs")),
      params_(new ParamForm) {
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
  // A list that gains the focus makes an item current without selecting it, which is no choice of the user's.
  connect(runList_, &QListWidget::itemSelectionChanged, this, [this] {
    for (const auto* item : runList_->selectedItems()) emit runChosen(item->data(Qt::UserRole).toString());
  });
}

void Sidebar::add(const QString& name, Entry entry) {
  inputs_.push_back(std::move(entry));
  inputList_->addItem(name);
}

void Sidebar::addInput(const std::shared_ptr<const Input>& input, const Opening& from) {
  const auto same = std::ranges::find_if(inputs_, [&](const Entry& entry) {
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
  for (int row = inputList_->count() - 1; row >= 0 && fitOf(spec) == 0; --row) {
    if (inputs_[row].fitOf(spec) > 0) selectInput(row);
  }
}

void Sidebar::selectInput(int row) {
  const QSignalBlocker notTheUser(inputList_);
  inputList_->setCurrentRow(row);
  describeInput();
}

void Sidebar::describeInput() {
  QStringList lines;
  if (input()) {
    for (const auto& line : ks::describeInput(input()->facts)) lines << qt(line);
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

QListWidgetItem* Sidebar::findRun(const QString& folder) const {
  for (int row = 0; row < runList_->count(); ++row) {
    if (runList_->item(row)->data(Qt::UserRole) == folder) return runList_->item(row);
  }
  return nullptr;
}

bool Sidebar::addRun(const QString& folder) {
  if (findRun(folder) != nullptr) return false;
  auto* item = new QListWidgetItem(runTitle(folder));
  item->setData(Qt::UserRole, folder);
  item->setToolTip(plainTip(folder));
  const QSignalBlocker notTheUser(runList_);  // a selected row that moves down counts as a new selection
  runList_->insertItem(0, item);
  return true;
}

void Sidebar::markRun(const QString& folder) {
  const QSignalBlocker notTheUser(runList_);
  runList_->clearSelection();
  runList_->setCurrentItem(findRun(folder), QItemSelectionModel::ClearAndSelect);
}

}  // namespace ks::ui
