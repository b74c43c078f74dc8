#include "ui/window/run_list.h"

#include <QDateTime>
#include <QFileInfo>

#include "profiling/run/run_folder.h"
#include "ui/models/text.h"

namespace ks::ui {
namespace {

// A folder's name, with the time in it made readable.
QString titleOf(const QString& folder) {
  const QString name = QFileInfo(folder).fileName();
  const QString stamp = "yyyy-MM-dd_HH-mm-ss";
  const auto time = QDateTime::fromString(name.left(stamp.size()), stamp);
  const bool today = time.date() == QDate::currentDate();
  return time.isValid()
             ? name.mid(stamp.size() + 1) + "  ·  " + time.toString(today ? "HH:mm:ss" : "d MMM HH:mm")
             : name;
}

}  // namespace

RunList::RunList() {
  baseline_->addItem(tr("none"));
  // A list that gains the focus makes an item current without selecting it, which is no choice of the user's.
  connect(this, &QListWidget::itemSelectionChanged, this, [this] {
    if (selectedItems().empty()) return;
    const QString folder = selectedItems().front()->data(Qt::UserRole).toString();
    // Later, since the view is still using the item.
    QMetaObject::invokeMethod(
        this,
        [this, folder] {
          if (!dropIfGone(folder)) emit runChosen(folder);
        },
        Qt::QueuedConnection);
  });
  connect(baseline_, &QComboBox::activated, this, [this] {
    const QString folder = baseline_->currentData().toString();
    if (folder.isEmpty() || !dropIfGone(folder)) emit baselineChosen(folder);
  });
}

QListWidgetItem* RunList::itemOf(const QString& folder) const {
  for (int row = 0; row < count(); ++row) {
    if (item(row)->data(Qt::UserRole) == folder) return item(row);
  }
  return nullptr;
}

void RunList::add(const QString& folder) {
  if (itemOf(folder) != nullptr) return;
  auto* added = new QListWidgetItem(titleOf(folder));
  added->setData(Qt::UserRole, folder);
  added->setToolTip(plainTip(folder));
  const QSignalBlocker notTheUser(this);  // a selected row that moves down counts as a new selection
  insertItem(0, added);
  baseline_->insertItem(1, added->text(), folder);
}

void RunList::mark(const QString& folder) {
  marked_ = folder;
  const QSignalBlocker notTheUser(this);
  clearSelection();
  setCurrentItem(itemOf(folder), QItemSelectionModel::ClearAndSelect);
}

void RunList::chooseBaseline(const QString& folder) {
  if (itemOf(folder) == nullptr || dropIfGone(folder)) return;
  baseline_->setCurrentIndex(baseline_->findData(folder));
  emit baselineChosen(folder);
}

bool RunList::dropIfGone(const QString& folder) {
  if (std::error_code ignored;
      isRunFolder(toPath(folder)) || std::filesystem::is_regular_file(toPath(folder), ignored))
    return false;
  {
    const QSignalBlocker notTheUser(this);
    delete itemOf(folder);
  }
  mark(marked_);
  if (baseline_->currentData() == folder) {
    baseline_->setCurrentIndex(0);
    emit baselineChosen({});
  }
  baseline_->removeItem(baseline_->findData(folder));
  emit gone(folder);
  return true;
}

}  // namespace ks::ui
