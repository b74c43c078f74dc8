#include "ui/models/case_table.h"

#include <QStringList>

#include "ui/models/text.h"

namespace ks::ui {

void CaseTable::setRun(std::shared_ptr<const Run> run) {
  const int before = CaseTable::rowCount();
  if (run && run_ && run->folder == run_->folder && std::ssize(run->cases) >= before) {
    const bool grows = std::ssize(run->cases) > before;
    if (grows) beginInsertRows({}, before, static_cast<int>(run->cases.size()) - 1);
    run_ = std::move(run);
    compareWithBaseline();
    if (grows) endInsertRows();
    emit headerDataChanged(Qt::Horizontal, kSpeedup, kSpeedup);
    if (before > 0) emit dataChanged(index(0, 0), index(before - 1, kColumns - 1));
    return;
  }
  beginResetModel();
  run_ = std::move(run);
  compareWithBaseline();
  endResetModel();
}

void CaseTable::setBaseline(std::shared_ptr<const Run> baseline) {
  baseline_ = std::move(baseline);
  compareWithBaseline();
  if (rowCount() > 0) emit dataChanged(index(0, kBaseline), index(rowCount() - 1, kBaseline));
}

void CaseTable::setBase(const std::string& variant) {
  base_ = variant;
  emit headerDataChanged(Qt::Horizontal, kSpeedup, kSpeedup);
  if (rowCount() > 0) emit dataChanged(index(0, kSpeedup), index(rowCount() - 1, kSpeedup));
}

std::string_view CaseTable::base() const {
  return run_ && std::ranges::find(run_->cases, base_, &Case::variant) != run_->cases.end() ? base_
                                                                                            : kReference;
}

void CaseTable::compareWithBaseline() {
  comparison_ =
      run_ && baseline_ && baseline_->folder != run_->folder ? compare(*baseline_, *run_) : Comparison();
}

const Change* CaseTable::changeOf(int row) const {
  return comparison_.changes.empty() ? nullptr : &comparison_.changes.at(row);
}

int CaseTable::rowCount(const QModelIndex& parent) const {
  return parent.isValid() || !run_ ? 0 : static_cast<int>(run_->cases.size());
}

int CaseTable::columnCount(const QModelIndex& parent) const { return parent.isValid() ? 0 : kColumns; }

QVariant CaseTable::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Case& row = run_->cases.at(index.row());
  const int column = index.column();
  if (role == kSkippedRole) return row.judgement.verdict == Verdict::Skipped && !row.isImported();
  if (role == kVerdictRole) return static_cast<int>(row.judgement.verdict);
  if (role != Qt::DisplayRole && role != Qt::ToolTipRole && role != kSortRole) return {};
  const Cell cell = cellAt(index);
  const QString text = qt(cell.text);
  const bool isNumeric =
      column == kMedian || (column >= kWarm && column <= kRelativeError) || column == kProblem;
  switch (role) {
    case kSortRole:
      return isNumeric ? QVariant(cell.number.value_or(-1)) : QVariant(text);
    case Qt::ToolTipRole:
      if (const Change* change = changeOf(index.row()); change != nullptr && column == kBaseline) {
        QStringList lines{text, qt(change->advice)};
        for (const auto& warning : change->warnings) lines << qt(warning);
        lines.removeAll("");
        return plainTip(lines.join('\n'));
      }
      if (column == kMetrics) {
        QStringList lines{text};
        for (const auto& [name, description] : run_->specOf(row).metrics)
          lines << qt(name) + ": " + qt(description);
        return plainTip(lines.join('\n'));
      }
      if (column == kProblem) return plainTip(qt(toString(row.params)));
      return plainTip(column == kNote && !row.log.empty() ? text + "\n\n" + qt(row.log) : text);
    default:
      return text;
  }
}

QVariant CaseTable::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role == Qt::InitialSortOrderRole && (section == kMedian || section == kWarm || section == kBaseline))
    return Qt::DescendingOrder;
  if (orientation != Qt::Horizontal || section < 0 || section >= kColumns) return {};
  if (role == Qt::DisplayRole) return qt(headingOf(static_cast<Column>(section), base()).label);
  if (role == Qt::ToolTipRole) return qt(headingOf(static_cast<Column>(section), base()).description);
  return {};
}

Cell CaseTable::cellAt(const QModelIndex& index) const {
  const Case& row = run_->cases.at(index.row());
  const bool isBaseline = baseline_ && baseline_->folder == run_->folder && row.headline() != nullptr;
  if (index.column() == kBaseline && isBaseline) return {tr("is the baseline").toStdString()};
  if (index.column() == kSpeedup && row.variant == base() && !row.isReference() && row.headline() != nullptr)
    return {tr("is the base").toStdString(), Tone::Plain, 1};
  return cellOf(*run_, row, static_cast<Column>(index.column()), changeOf(index.row()), base());
}

}  // namespace ks::ui
