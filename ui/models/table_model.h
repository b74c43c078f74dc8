#pragma once

#include <QAbstractTableModel>

#include "profiling/report/table.h"

namespace ks::ui {

/// A long table, which sorts by its cells' numbers and then by their texts.
class TableModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  void setTable(Table table);
  /// Where a row stood in the table that was set.
  std::size_t sourceOf(int row) const { return rows_.at(row); }

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  /// Column -1 gives the table's own order.
  void sort(int column, Qt::SortOrder order) override;

 private:
  void arrange();

  Table table_;
  std::vector<std::size_t> rows_;
  int column_ = -1;
  Qt::SortOrder order_ = Qt::DescendingOrder;
};

}  // namespace ks::ui
