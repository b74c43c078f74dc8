#include "ui/window/run_list.h"

#include <QClipboard>
#include <QContextMenuEvent>
#include <QGuiApplication>
#include <QInputDialog>
#include <QMenu>
#include <QPainter>
#include <ranges>
#include <set>

#include "ui/models/text.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

// A kernel's entry has the folder of its newest step.
constexpr int kFolderRole = Qt::UserRole, kKernelRole = Qt::UserRole + 1;

QString fileNameOf(const std::string& kernel) { return qt(kernel).section('/', -1); }

}  // namespace

RunList::RunList() {
  setUpAsList(*this, "runs", tr("Runs"));
  setMinimumHeight(heightOfRows(*this, 1));
  setIconSize({14, 14});
  baseline_->addItem(tr("none"));
  connect(&catalogue_, &RunCatalogue::changed, this, [this] {
    fillBaselines();
    fillList();
  });
  // A list that gains the focus makes an item current without selecting it, which is no choice of the user's.
  connect(this, &QListWidget::itemSelectionChanged, this, [this] {
    if (selectedItems().empty()) return;
    kernel_ = selectedItems().front()->data(kKernelRole).toString();
    // Later, since the view is still using the item.
    QMetaObject::invokeMethod(
        this, [this, folder = selectedItems().front()->data(kFolderRole).toString()] { open(folder); },
        Qt::QueuedConnection);
  });
  connect(baseline_, &QComboBox::activated, this, [this] { chooseBaseline(baseline()); });
}

// The items are reused, so that the list stays where it is scrolled to.
void RunList::fillList() {
  QSignalBlocker notTheUser(this);
  int rows = 0;
  const auto append = [&](const QString& title, const RunSummary& run, const KernelResult* kernel) {
    if (rows == count()) addItem(QString());
    QListWidgetItem* entry = item(rows++);
    entry->setText(title);
    entry->setData(kFolderRole, qt(run.folder.string()));
    entry->setData(kKernelRole, kernel != nullptr ? qt(kernel->file) : QString());
    entry->setToolTip(plainTip(qt(kernel != nullptr ? kernel->file : run.folder.string())));
    entry->setIcon(kernel != nullptr ? verdictIcon(kernel->verdict) : QIcon());
  };
  std::set<std::string> listed;
  for (const RunSummary& run : catalogue_.runs() | std::views::reverse) {
    if (!catalogue_.isStep(run)) {
      append(RunCatalogue::titleOf(run), run, nullptr);
      continue;
    }
    for (const KernelResult& kernel : run.kernels) {
      if (!listed.insert(kernel.file).second) continue;
      const auto steps = catalogue_.stepsOf(kernel.file).size();
      append(fileNameOf(kernel.file) + "  ·  " + (steps == 1 ? tr("1 step") : tr("%1 steps").arg(steps)), run,
             &kernel);
    }
  }
  while (count() > rows) delete item(rows);
  setMinimumHeight(heightOfRows(*this, 2));
  // The list leaves most of a low dock to the history, which stretches as 10 rows do.
  QSizePolicy policy = sizePolicy();
  policy.setVerticalStretch(std::clamp(rows, 1, 3));
  setSizePolicy(policy);
  notTheUser.unblock();
  updateGeometry();
  mark(marked_);
}

void RunList::fillBaselines() {
  const QString chosen = baseline();
  QList<std::pair<QString, QString>> entries;
  std::map<std::string, int> steps;
  for (const RunSummary& run : catalogue_.runs()) {
    QString title = RunCatalogue::titleOf(run);
    if (catalogue_.isStep(run)) {
      for (const KernelResult& kernel : run.kernels) ++steps[kernel.file];
      const std::string& file = run.kernels.front().file;
      title = fileNameOf(file) + ", " + RunCatalogue::titleOfStep(run, steps[file]);
    }
    entries.emplaceFront(title, qt(run.folder.string()));
  }
  while (baseline_->count() > entries.size() + 1) baseline_->removeItem(baseline_->count() - 1);
  for (int row = 1; const auto& [title, folder] : entries) {
    if (row == baseline_->count()) baseline_->addItem({});
    baseline_->setItemText(row, title);
    baseline_->setItemData(row++, folder);
  }
  baseline_->setCurrentIndex(chosen.isEmpty() ? 0 : std::max(baseline_->findData(chosen), 0));
  if (baseline() != chosen) setBaseline({}, false);
}

void RunList::mark(const QString& folder) {
  marked_ = folder;
  const RunSummary* run = catalogue_.find(toPath(folder));
  const bool isStep = run != nullptr && catalogue_.isStep(*run);
  QString kernel;
  if (isStep)
    kernel = run->resultOf(kernel_.toStdString()) != nullptr ? kernel_ : qt(run->kernels.front().file);
  QListWidgetItem* entry = nullptr;
  for (int row = 0; row < count(); ++row) {
    if (isStep ? item(row)->data(kKernelRole) == kernel : item(row)->data(kFolderRole) == folder)
      entry = item(row);
  }
  if (selectedItems().value(0) != entry || entry == nullptr) {
    const QSignalBlocker notTheUser(this);
    clearSelection();
    setCurrentItem(entry, QItemSelectionModel::ClearAndSelect);
  }
  emit marked(folder, kernel);
}

void RunList::open(const QString& folder) {
  if (!dropIfGone(folder)) emit runChosen(folder);
}

void RunList::chooseBaseline(const QString& folder) {
  if (!folder.isEmpty() && dropIfGone(folder)) return;
  setBaseline(folder, !folder.isEmpty());
  if (!folder.isEmpty()) catalogue_.noteBaseline(toPath(folder));
}

void RunList::suggestBaseline(const QString& folder) {
  if (!isBaselineChosen_ && catalogue_.find(toPath(folder)) != nullptr && !dropIfGone(folder))
    setBaseline(folder, false);
}

void RunList::setBaseline(const QString& folder, bool byUser) {
  isBaselineChosen_ = byUser;
  baseline_->setCurrentIndex(folder.isEmpty() ? 0 : baseline_->findData(folder));
  emit baselineChosen(folder);
}

bool RunList::dropIfGone(const QString& folder) {
  if (std::error_code ignored;
      isRunFolder(toPath(folder)) || std::filesystem::is_regular_file(toPath(folder), ignored))
    return false;
  catalogue_.remove(toPath(folder));
  emit gone(folder);
  return true;
}

void RunList::askForName(const QString& folder) {
  const RunSummary* run = catalogue_.find(toPath(folder));
  if (run == nullptr) return;
  auto* dialog = new QInputDialog(window());
  dialog->setObjectName("run-name");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(tr("Name"));
  dialog->setLabelText(tr("A run that has a name is never deleted."));
  dialog->setTextValue(qt(run->notes.name));
  connect(dialog, &QInputDialog::textValueSelected, this, [this, folder](const QString& name) {
    if (!dropIfGone(folder)) catalogue_.setName(toPath(folder), name);
  });
  dialog->open();
}

void RunList::paintEvent(QPaintEvent* event) {
  QListWidget::paintEvent(event);
  if (count() > 0) return;
  QPainter painter(viewport());
  painter.setPen(palette().placeholderText().color());
  painter.drawText(viewport()->rect().adjusted(8, 0, -8, 0), Qt::AlignCenter | Qt::TextWordWrap,
                   tr("Each run is saved, and listed here."));
}

void RunList::contextMenuEvent(QContextMenuEvent* event) {
  if (currentItem() == nullptr) return;
  const bool isShown = currentItem()->isSelected() && !marked_.isEmpty();
  const QString folder = isShown ? marked_ : currentItem()->data(kFolderRole).toString();
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->addAction(tr("Use as the &baseline"), this, [this, folder] { chooseBaseline(folder); });
  menu->addAction(tr("&Name…"), this, [this, folder] { askForName(folder); })
      ->setEnabled(isRunFolder(toPath(folder)));
  menu->addAction(icon("copy"), tr("&Copy its path"), this,
                  [folder] { QGuiApplication::clipboard()->setText(folder); });
  menu->popup(event->globalPos());
}

}  // namespace ks::ui
