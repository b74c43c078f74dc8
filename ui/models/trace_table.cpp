#include "ui/models/trace_table.h"

#include <QStringList>
#include <algorithm>

#include "ui/models/text.h"

namespace ks::ui {
namespace {

bool isAmong(const Tally& tally, TraceTable::Shown shown) {
  using Shown = TraceTable::Shown;
  if (tally.isGpuWork()) return shown == Shown::WorkAndRanges || shown == Shown::Work;
  if (tally.kind == Event::Kind::Range) return shown == Shown::WorkAndRanges || shown == Shown::Ranges;
  return shown == (tally.kind == Event::Kind::Call ? Shown::Calls : Shown::Operators);
}

double numberOf(const Tally& tally, int column) {
  const std::array<double, TraceTable::kName> numbers{static_cast<double>(tally.kind),
                                                      static_cast<double>(tally.count),
                                                      static_cast<double>(tally.total),
                                                      tally.median,
                                                      tally.share,
                                                      static_cast<double>(tally.gpuIdle.value_or(-1)),
                                                      static_cast<double>(tally.onGpu.value_or(-1))};
  return numbers.at(column);
}

}  // namespace

void TraceTable::setTallies(std::shared_ptr<const Trace> trace, std::vector<Tally> tallies) {
  beginResetModel();
  if (trace != trace_) matches_.clear();
  trace_ = std::move(trace);
  tallies_ = std::move(tallies);
  arrange();
  endResetModel();
}

void TraceTable::filter(Shown shown, std::vector<bool> matches) {
  beginResetModel();
  shown_ = shown;
  matches_ = std::move(matches);
  arrange();
  endResetModel();
}

void TraceTable::sort(int column, Qt::SortOrder order) {
  if (column < 0) return;
  beginResetModel();
  column_ = column;
  order_ = order;
  arrange();
  endResetModel();
}

void TraceTable::arrange() {
  rows_.clear();
  for (const Tally& tally : tallies_) {
    if (isAmong(tally, shown_) && (matches_.empty() || matches_[tally.name])) rows_.push_back(&tally);
  }
  std::ranges::stable_sort(rows_, [&](const Tally* a, const Tally* b) {
    if (order_ == Qt::DescendingOrder) std::swap(a, b);
    return column_ == kName ? trace_->labelOf(a->kind, a->name) < trace_->labelOf(b->kind, b->name)
                            : numberOf(*a, column_) < numberOf(*b, column_);
  });
}

int TraceTable::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int TraceTable::columnCount(const QModelIndex& parent) const { return parent.isValid() ? 0 : kColumns; }

QVariant TraceTable::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Tally& tally = tallyAt(index.row());
  if (role == Qt::DisplayRole) return qt(cellsOf(*trace_, tally).at(index.column()));
  if (role == Qt::ToolTipRole && index.column() == kName) return plainTip(qt(trace_->texts[tally.name]));
  return {};
}

QVariant TraceTable::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal) return {};
  if (role == Qt::DisplayRole)
    return QStringList{tr("Kind"),  tr("Count"),    tr("Total"),      tr("Median"),
                       tr("Share"), tr("GPU idle"), tr("On the GPU"), tr("Name")}
        .value(section);
  if (role != Qt::ToolTipRole) return {};
  return QStringList{{},
                     {},
                     tr("Of the parts inside the span"),
                     {},
                     tr("Of all GPU work in the span; for a range, of the span"),
                     tr("How long the GPU ran nothing: just before a kernel, or during a range"),
                     tr("From the start of the first work that a range launched to the end of the last")}
      .value(section);
}

}  // namespace ks::ui
