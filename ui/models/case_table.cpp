#include "ui/models/case_table.h"

#include <QStringList>

#include "profiling/analysis/sweep.h"
#include "profiling/model/wording.h"
#include "ui/models/text.h"

namespace ks::ui {
namespace {

std::string cellOf(const Change* change) {
  if (change == nullptr || (change->outcome == Change::Outcome::NotRun && change->advice.empty())) return "";
  return describe(change->outcome) + (change->ratio ? ": " + formatChange(*change) : "") +
         (change->warnings.empty() ? "" : " ⚠");
}

}  // namespace

void CaseTable::setRun(std::shared_ptr<const Run> run) {
  const int before = CaseTable::rowCount();
  if (run && run_ && run->folder == run_->folder && std::ssize(run->cases) >= before) {
    const bool grows = std::ssize(run->cases) > before;
    if (grows) beginInsertRows({}, before, static_cast<int>(run->cases.size()) - 1);
    run_ = std::move(run);
    compareWithBaseline();
    if (grows) endInsertRows();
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
  switch (role) {
    case Qt::DisplayRole:
      return qt(text(row, column));
    case Qt::ToolTipRole:
      if (const Change* change = changeOf(index.row()); change != nullptr && column == kBaseline) {
        QStringList lines{qt(text(row, column)), qt(change->advice)};
        for (const auto& warning : change->warnings) lines << qt(warning);
        lines.removeAll("");
        return plainTip(lines.join('\n'));
      }
      if (column == kProblem) return plainTip(qt(toString(row.params)));
      return plainTip(
          qt(column == kNote && !row.log.empty() ? text(row, column) + "\n\n" + row.log : text(row, column)));
    case kSkippedRole:
      return row.judgement.verdict == Verdict::Skipped && !row.isImported();
    case kSortRole:
      return sortKey(index);
    case kVerdictRole:
      return static_cast<int>(row.judgement.verdict);
    default:
      return {};
  }
}

QVariant CaseTable::sortKey(const QModelIndex& index) const {
  const Case& row = run_->cases.at(index.row());
  const auto medianOf = [](const Series* series) { return series != nullptr ? series->summary.median : -1; };
  if (index.column() == kMedian) return medianOf(row.headline());
  if (index.column() == kWarm) return medianOf(row.warm());
  if (index.column() == kProblem) return row.group;
  if (index.column() == kSpeedup) {
    const auto gain = speedupOverReference(run_->cases, row);
    return gain ? gain->factor.value : -1;
  }
  if (index.column() != kBaseline) return qt(text(row, index.column()));
  const Change* change = changeOf(index.row());
  const auto ratio = change != nullptr ? change->ratio : std::nullopt;
  return ratio ? ratio->value : -1;
}

QVariant CaseTable::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role == Qt::InitialSortOrderRole && (section == kMedian || section == kWarm || section == kBaseline))
    return Qt::DescendingOrder;
  if (orientation != Qt::Horizontal || role != Qt::DisplayRole) return {};
  const QStringList titles{tr("Op"),      tr("Variant"),  tr("Device"),
                           tr("Verdict"), tr("Median"),   tr("Timed as"),
                           tr("Warm"),    tr("Speed-up"), tr("Time against baseline"),
                           tr("Metrics"), tr("Problem"),  tr("Note")};
  return titles.value(section);
}

std::string CaseTable::text(const Case& row, int column) const {
  const Series* time = row.headline();
  switch (column) {
    case kOp:
      return row.op;
    case kVariant:
      return row.variant;
    case kDevice:
      return row.device;
    case kVerdict:
      return describeVerdict(row);
    case kMedian:
      return time != nullptr ? formatSpread(time->summary) : "";
    case kMode:
      return time != nullptr ? describeMode(time->mode) : "";
    case kWarm:
      return row.warm() != nullptr ? formatTime(row.warm()->summary.median) : "";
    case kSpeedup:
      return formatSpeedup(speedupOverReference(run_->cases, row), row);
    case kBaseline:
      if (baseline_ && baseline_->folder == run_->folder && time != nullptr)
        return tr("is the baseline").toStdString();
      return cellOf(changeOf(static_cast<int>(&row - run_->cases.data())));
    case kMetrics:
      return formatMetrics(row);
    case kProblem:
      return row.workload.empty() && !row.isImported() ? toString(givenIn(*run_, row))
                                                       : describeProblem(row, findSpec(run_->specs, row.op));
    default:
      return row.judgement.reason.empty() ? row.timingNote
                                          : row.judgement.reason.substr(0, row.judgement.reason.find('\n'));
  }
}

}  // namespace ks::ui
