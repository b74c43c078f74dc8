#include "ui/models/table_model.h"

#include <algorithm>
#include <numeric>

#include "ui/models/text.h"

namespace ks::ui {

void TableModel::setTable(Table table) {
  beginResetModel();
  table_ = std::move(table);
  arrange();
  endResetModel();
}

void TableModel::sort(int column, Qt::SortOrder order) {
  column_ = column;
  order_ = order;
  setTable(std::move(table_));
}

void TableModel::arrange() {
  rows_.resize(table_.rows.size());
  std::iota(rows_.begin(), rows_.end(), 0);
  if (column_ < 0 || column_ >= std::ssize(table_.columns)) return;
  std::ranges::stable_sort(rows_, [&](std::size_t a, std::size_t b) {
    if (order_ == Qt::DescendingOrder) std::swap(a, b);
    const Cell& first = table_.rows[a][column_];
    const Cell& second = table_.rows[b][column_];
    return std::tie(first.number, first.text) < std::tie(second.number, second.text);
  });
}

int TableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(table_.columns.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Cell& cell = table_.rows[sourceOf(index.row())][index.column()];
  if (role == Qt::DisplayRole) return qt(cell.text);
  if (role == Qt::ToolTipRole && index.column() + 1 == columnCount()) return plainTip(qt(cell.inFull()));
  return {};
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
  if (role == Qt::DisplayRole) return qt(table_.columns[section].label);
  return role == Qt::ToolTipRole ? qt(table_.columns[section].description) : QVariant();
}

}  // namespace ks::ui
