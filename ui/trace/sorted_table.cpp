#include "ui/trace/sorted_table.h"

#include <QHeaderView>

#include "ui/widgets/style.h"

namespace ks::ui {

SortedTable::SortedTable(const QString& name, const QString& accessibleName) {
  setObjectName(name);
  setAccessibleName(accessibleName);
  QTableView::setModel(model_);
  setUpAsList(*this);
  horizontalHeader()->setSortIndicator(-1, Qt::DescendingOrder);
  horizontalHeader()->setSortIndicatorClearable(true);
  setSortingEnabled(true);
}

void SortedTable::setTable(Table table) {
  model_->setTable(std::move(table));
  const int letter = fontMetrics().averageCharWidth();
  for (int column = 0; column + 1 < model_->columnCount(); ++column) {
    setColumnWidth(column, std::max({sizeHintForColumn(column) + (3 * letter),
                                     horizontalHeader()->sectionSizeHint(column), 11 * letter}));
  }
}

}  // namespace ks::ui
