#include "ui/widgets/table_widget.h"

#include <QHeaderView>
#include <QScrollBar>

#include "ui/models/text.h"
#include "ui/widgets/icons.h"

namespace ks::ui {

TableWidget::TableWidget(const QString& name, const QString& accessibleName) {
  setObjectName(name);
  setAccessibleName(accessibleName);
  setRootIsDecorated(false);
  setAlternatingRowColors(true);
}

void TableWidget::setTable(const Table& table) {
  constexpr int kGap = 12;
  constexpr std::array kVerdictOfTone{Verdict::Skipped, Verdict::Identical, Verdict::Wrong, Verdict::Skipped};
  clear();
  setVisible(!table.rows.empty());
  setColumnCount(static_cast<int>(table.columns.size()));
  for (int column = 0; column < columnCount(); ++column) {
    headerItem()->setText(column, qt(table.columns[column].label));
    headerItem()->setToolTip(column, qt(table.columns[column].description));
  }
  for (const auto& row : table.rows) {
    auto* item = new QTreeWidgetItem(this);
    for (int column = 0; column < columnCount(); ++column) {
      const Cell& cell = row[column];
      item->setText(column, qt(cell.text));
      item->setToolTip(column, plainTip(qt(cell.whole)));
      if (cell.tone != Tone::Plain)
        item->setIcon(column, verdictIcon(kVerdictOfTone.at(static_cast<std::size_t>(cell.tone))));
    }
    item->setToolTip(columnCount() - 1, plainTip(qt(row.back().inFull())));
  }
  for (int column = 0; column + 1 < columnCount(); ++column) {
    resizeColumnToContents(column);
    setColumnWidth(column, columnWidth(column) + kGap);
  }
}

int TableWidget::fullHeight() const {
  return header()->sizeHint().height() + (topLevelItemCount() * sizeHintForRow(0)) + (2 * frameWidth()) +
         horizontalScrollBar()->sizeHint().height();
}

}  // namespace ks::ui
