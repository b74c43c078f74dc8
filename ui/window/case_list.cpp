#include "ui/window/case_list.h"

#include <QHeaderView>
#include <QStyledItemDelegate>

#include "profiling/analysis/sweep.h"
#include "profiling/model/wording.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

// Adds the verdict's icon and the variant's colour, which a model of Qt Core alone cannot give.
class Decorator : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    constexpr int kWidest = 36;
    QStyledItemDelegate::initStyleOption(option, index);
    if (index.column() == CaseTable::kVerdict) {
      option->icon = verdictIcon(static_cast<Verdict>(index.data(CaseTable::kVerdictRole).toInt()));
      option->decorationSize = {14, 14};
    } else if (index.column() == CaseTable::kVariant) {
      option->icon = swatchIcon(variantColour(option->text.toStdString()));
      option->decorationSize = {4, 12};
    } else if (index.column() == CaseTable::kMetrics && option->text.size() > kWidest) {
      option->text = option->text.left(kWidest) + "…";
    }
    option->features.setFlag(QStyleOptionViewItem::HasDecoration, !option->icon.isNull());
    if (index.data(CaseTable::kSkippedRole).toBool())
      option->palette.setColor(QPalette::Text, option->palette.placeholderText().color());
  }
};

}  // namespace

CaseList::CaseList() {
  setObjectName("cases");
  setAccessibleName(tr("Cases"));
  sorted_->setSourceModel(cases_);
  sorted_->setSortRole(CaseTable::kSortRole);
  sorted_->setFilterRole(CaseTable::kSkippedRole);
  setModel(sorted_);
  setItemDelegate(new Decorator(this));
  setUpAsList(*this);
  setContextMenuPolicy(Qt::ActionsContextMenu);
  QHeaderView* header = horizontalHeader();
  header->setSortIndicator(-1, Qt::AscendingOrder);
  header->setSortIndicatorClearable(true);
  header->setResizeContentsPrecision(40);
  header->moveSection(CaseTable::kProblem, CaseTable::kVariant);
  // What is wide and seldom decides anything comes after the figures.
  for (const auto column : {CaseTable::kWarm, CaseTable::kMode})
    header->moveSection(header->visualIndex(column), header->visualIndex(CaseTable::kMetrics) - 1);
  setSortingEnabled(true);
  hideColumn(CaseTable::kBaseline);
  connect(selectionModel(), &QItemSelectionModel::currentRowChanged, this, &CaseList::caseChanged);
}

void CaseList::setRun(const std::shared_ptr<const Run>& run) {
  cases_->setRun(run);
  if (!run) return;
  const auto any = [&](auto test) { return std::ranges::any_of(run->cases, test); };
  const bool imported = run->manifest.isImported();
  setColumnHidden(CaseTable::kWarm, !any([](const Case& row) { return row.warm() != nullptr; }));
  setColumnHidden(CaseTable::kSpeedup, imported);
  setColumnHidden(CaseTable::kOp, run->manifest.specs.size() == 1);
  setColumnHidden(CaseTable::kBandwidth, !any([&](const Case& row) {
                    return !cellOf(*run, row, CaseTable::kBandwidth).text.empty();
                  }));
  for (const auto column : {CaseTable::kAbsoluteError, CaseTable::kRelativeError})
    setColumnHidden(column, !any([](const Case& row) { return row.maxErrors.has_value(); }));
  setColumnHidden(CaseTable::kMetrics, !any([](const Case& row) { return !formatMetrics(row).empty(); }));
  // Parameters that every row shares are in the header.
  setColumnHidden(CaseTable::kProblem, !any([&](const Case& row) {
                    return imported || !row.workload.empty() || !sweptIn(*run, row).empty();
                  }));
  // On a CPU there is one way to time.
  setColumnHidden(CaseTable::kMode,
                  !any([](const Case& row) { return !row.device.isCpu() && row.headline() != nullptr; }));
  fitColumns();
}

void CaseList::setBaseline(const std::shared_ptr<const Run>& baseline) {
  setColumnHidden(CaseTable::kBaseline, baseline == nullptr);
  cases_->setBaseline(baseline);
  fitColumns();
}

void CaseList::setBase(const std::string& variant) {
  cases_->setBase(variant);
  fitColumns();
}

void CaseList::showSkipped(bool shown) {
  sorted_->setFilterRegularExpression(shown ? QString() : "false");
  scrollTo(currentIndex());
}

void CaseList::fitColumns() {
  constexpr int kGap = 8;
  for (int column = 0; column < CaseTable::kNote; ++column) {
    const int title =
        fontMetrics().horizontalAdvance(model()->headerData(column, Qt::Horizontal).toString()) + 14;
    if (!isColumnHidden(column)) setColumnWidth(column, std::max(sizeHintForColumn(column), title) + kGap);
  }
}

void CaseList::selectCase(int row) { selectRow(sorted_->mapFromSource(cases_->index(row, 0)).row()); }

void CaseList::step(int rows) { selectRow(currentIndex().row() + rows); }

}  // namespace ks::ui
