#pragma once

#include <QTreeWidget>

#include "profiling/report/table.h"

namespace ks::ui {

/// Shows a short table. A column's description is its heading's tooltip, and a cell's tone is an icon.
class TableWidget : public QTreeWidget {
 public:
  TableWidget(const QString& name, const QString& accessibleName);
  /// Hides itself if the table has no rows.
  void setTable(const Table& table);
  /// The height that shows every row.
  int fullHeight() const;
};

}  // namespace ks::ui
