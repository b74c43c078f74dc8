#include "ui/window/code_list.h"

#include <QAction>
#include <QDesktopServices>
#include <QUrl>
#include <QVBoxLayout>

#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {

CodeList::CodeList() {
  list_->setObjectName("own-code");
  list_->setAccessibleName(tr("Your kernels"));
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setTextElideMode(Qt::ElideMiddle);
  list_->setContextMenuPolicy(Qt::ActionsContextMenu);
  QAction* edit = list_->addAction(tr("&Edit"), this, [this] {
    if (list_->currentRow() >= 0)
      QDesktopServices::openUrl(
          QUrl::fromLocalFile(qt(KernelFile::pathIn(code_.items().at(list_->currentRow()).name).string())));
  });
  list_
      ->addAction(tr("&Close"), QKeySequence::Delete, this,
                  [this] {
                    if (list_->currentRow() >= 0) code_.remove(list_->currentRow());
                  })
      ->setShortcutContext(Qt::WidgetShortcut);
  connect(list_, &QListWidget::itemDoubleClicked, edit, &QAction::trigger);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(2);
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  layout->addWidget(headingLabel(tr("Your kernels, run on each save")));
  layout->addWidget(list_);
  connect(list_, &QListWidget::itemChanged, this, [this](const QListWidgetItem* item) {
    code_.setUsed(list_->row(item), item->checkState() == Qt::Checked);
  });
  connect(&code_, &UserCode::changed, this, &CodeList::fill);
  hide();
}

void CodeList::fill() {
  constexpr int kMaxRows = 3;
  const QSignalBlocker notTheUser(list_);
  const auto count = static_cast<int>(code_.items().size());
  while (list_->count() > count) delete list_->item(count);
  while (list_->count() < count) list_->addItem(QString());
  for (int row = 0; row < count; ++row) {
    const UserCode::Item& item = code_.items()[row];
    const QString name = qt(std::filesystem::path(item.name).filename().string());
    list_->item(row)->setText(item.spec ? name + (item.isProblem ? "" : "/")
                                        : (item.ops.size() == 1 ? name + "  ·  " + qt(item.ops[0]) : name));
    list_->item(row)->setToolTip(plainTip(qt(item.name)));
    list_->item(row)->setCheckState(item.used ? Qt::Checked : Qt::Unchecked);
  }
  if (count > 0) list_->setFixedHeight((std::min(count, kMaxRows) * list_->sizeHintForRow(0)) + 6);
  setVisible(count > 0);
}

}  // namespace ks::ui
