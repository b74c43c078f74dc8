#pragma once

#include <QTableView>

#include "ui/models/table_model.h"

namespace ks::ui {

/// Shows a long table in its own order, until a heading is clicked.
class SortedTable : public QTableView {
 public:
  SortedTable(const QString& name, const QString& accessibleName);
  void setTable(Table table);
  std::size_t sourceOf(const QModelIndex& index) const { return model_->sourceOf(index.row()); }

 private:
  TableModel* model_ = new TableModel(this);
};

}  // namespace ks::ui
