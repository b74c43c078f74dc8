#pragma once

#include <QAbstractTableModel>
#include <memory>

#include "profiling/trace/summary.h"

namespace ks::ui {

/// A trace's tallies, a row each. It sorts and filters them itself, since there can be 100,000.
class TraceTable : public QAbstractTableModel {
  Q_OBJECT

 public:
  enum Column : std::uint8_t { kKind, kCount, kTotal, kMedian, kShare, kIdle, kOnGpu, kName, kColumns };
  /// GPU time by operator has a table of its own, so this one is then empty.
  enum class Shown : std::uint8_t { WorkAndRanges, Work, ByOperator, Ranges, Operators, Calls };

  using QAbstractTableModel::QAbstractTableModel;

  void setTallies(std::shared_ptr<const Trace> trace, std::vector<Tally> tallies);
  /// `matches` is by text, or empty for all.
  void filter(Shown shown, std::vector<bool> matches);
  const Tally& tallyAt(int row) const { return *rows_.at(row); }

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  void sort(int column, Qt::SortOrder order) override;

 private:
  /// Between the two ends of a reset.
  void arrange();

  std::shared_ptr<const Trace> trace_;
  std::vector<Tally> tallies_;
  std::vector<const Tally*> rows_;
  Shown shown_ = Shown::WorkAndRanges;
  std::vector<bool> matches_;
  int column_ = kTotal;
  Qt::SortOrder order_ = Qt::DescendingOrder;
};

}  // namespace ks::ui
