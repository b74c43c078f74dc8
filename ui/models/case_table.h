#pragma once

#include <QAbstractTableModel>
#include <memory>

#include "profiling/report/case_tables.h"

namespace ks::ui {

/// A run's cases, a row each.
class CaseTable : public QAbstractTableModel {
  Q_OBJECT

 public:
  using Column = case_column::Id;
  using enum case_column::Id;
  /// Gives the row's Verdict, as an int.
  static constexpr int kVerdictRole = Qt::UserRole;
  /// Gives a number for the columns of times, where a row without one is the least, and else the text.
  static constexpr int kSortRole = Qt::UserRole + 1;
  /// Whether the row did not run.
  static constexpr int kSkippedRole = Qt::UserRole + 2;

  using QAbstractTableModel::QAbstractTableModel;

  /// A later reading of the same folder only adds and revises rows, so that the selection stays.
  void setRun(std::shared_ptr<const Run> run);
  void setBaseline(std::shared_ptr<const Run> baseline);
  void setBase(const std::string& variant);
  /// The variant that speed-ups are taken over: the chosen one, or the reference in a run that lacks it.
  std::string_view base() const;
  /// Null without a baseline, or if the run is its own.
  const Change* changeOf(int row) const;
  std::span<const Change> changes() const { return comparison_.changes; }

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  Cell cellAt(const QModelIndex& index) const;
  void compareWithBaseline();

  std::shared_ptr<const Run> run_;
  std::shared_ptr<const Run> baseline_;
  Comparison comparison_;
  std::string base_{kReference};
};

}  // namespace ks::ui
