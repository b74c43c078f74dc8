#include "ui/window/sidebar.h"

#include <QDateTime>
#include <QFileInfo>
#include <QVBoxLayout>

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
  auto* layout = new QVBoxLayout(this);
  layout->addWidget(headingLabel(tr("Inputs")));
  layout->addWidget(inputList_, 2);
  layout->addWidget(facts_);
  layout->addSpacing(6);
  layout->addWidget(headingLabel(tr("Runs")));
  layout->addWidget(runList_, 3);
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

void Sidebar::addInput(const std::shared_ptr<const Input>& input) {
  add(qt(input->name), {input->kind, input});
  selectInput(inputList_->count() - 1);
}

void Sidebar::selectInputOfKind(const std::string& kind) {
  for (int row = inputList_->count() - 1; row >= 0 && inputKind() != kind; --row) {
    if (inputs_[row].kind == kind) selectInput(row);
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
  runList_->insertItem(0, item);
  return true;
}

void Sidebar::markRun(const QString& folder) {
  const QSignalBlocker notTheUser(runList_);
  runList_->clearSelection();
  runList_->setCurrentItem(findRun(folder), QItemSelectionModel::ClearAndSelect);
}

}  // namespace ks::ui
