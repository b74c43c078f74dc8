#include "ui/window/run_list.h"

#include <QClipboard>
#include <QContextMenuEvent>
#include <QDateTime>
#include <QFileInfo>
#include <QGuiApplication>
#include <QMenu>
#include <QPainter>

#include "profiling/model/run_folder.h"
#include "ui/models/text.h"
#include "ui/models/workbench.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

// A folder's name, with the time in it made readable.
QString titleOf(const QString& folder) {
  const QString name = QFileInfo(folder).fileName();
  const QString stamp = "yyyy-MM-dd_HH-mm-ss";
  const auto time = QDateTime::fromString(name.left(stamp.size()), stamp);
  const bool today = time.date() == QDate::currentDate();
  return time.isValid()
             ? name.mid(stamp.size() + 1) + "  ·  " + time.toString(today ? "HH:mm:ss" : "MM-dd HH:mm")
             : name;
}

}  // namespace

RunList::RunList() {
  setUpAsList(*this, "runs", tr("Runs"));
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

void RunList::add(const QString& folder, bool isOldest) {
  if (itemOf(folder) != nullptr) return;
  auto* added = new QListWidgetItem(titleOf(folder));
  added->setData(Qt::UserRole, folder);
  added->setToolTip(plainTip(folder));
  const QSignalBlocker notTheUser(this);  // a selected row that moves down counts as a new selection
  const int row = isOldest ? count() : 0;
  insertItem(row, added);
  baseline_->insertItem(row + 1, added->text(), folder);
  for (int last = count() - 1; count() > Workbench::kMaxRuns; --last) {
    const QString oldest = item(last)->data(Qt::UserRole).toString();
    if (oldest != marked_ && oldest != baseline_->currentData()) drop(oldest);
  }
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
  drop(folder);
  emit gone(folder);
  return true;
}

void RunList::drop(const QString& folder) {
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
  const QString folder = currentItem()->data(Qt::UserRole).toString();
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->addAction(tr("Use as the &baseline"), this, [this, folder] { chooseBaseline(folder); });
  menu->addAction(icon("copy"), tr("&Copy its path"), this,
                  [folder] { QGuiApplication::clipboard()->setText(folder); });
  menu->popup(event->globalPos());
}

}  // namespace ks::ui
