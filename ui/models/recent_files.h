#pragma once

#include <QAbstractListModel>

#include "profiling/supervisor/open_target.h"

namespace ks::ui {

/// What was opened lately, the newest first, each with the options that it was read with. It is remembered.
class RecentFiles : public QAbstractListModel {
  Q_OBJECT

 public:
  /// Gives the folder that it is in.
  static constexpr int kFolderRole = Qt::UserRole;

  RecentFiles();

  void add(const OpenTarget& item, bool isPair = false);
  void remove(int row);
  void clear();
  const InputLocation& locationAt(int row) const { return entries_.at(row); }
  QString pathAt(int row) const { return QString::fromStdString(entries_.at(row).paths.at(0).string()); }

  int rowCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;

 private:
  void set(const std::vector<InputLocation>& entries);

  std::vector<InputLocation> entries_;
};

}  // namespace ks::ui
