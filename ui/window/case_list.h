#pragma once

#include <QSortFilterProxyModel>
#include <QTableView>

#include "ui/models/case_table.h"

namespace ks::ui {

/// The table of cases. A click on a title sorts it; rows are counted as the run has them, however it is
/// sorted.
class CaseList : public QTableView {
  Q_OBJECT

 public:
  CaseList();

  const CaseTable& cases() const { return *cases_; }
  void setRun(const std::shared_ptr<const Run>& run);
  void setBaseline(const std::shared_ptr<const Run>& baseline);
  void setBase(const std::string& variant);
  void showSkipped(bool shown);
  /// -1 if there is none.
  int currentCase() const { return sorted_->mapToSource(currentIndex()).row(); }
  void selectCase(int row);
  /// Selects the row so many further down, as they are shown.
  void step(int rows);

 signals:
  void caseChanged();

 private:
  void fitColumns();

  CaseTable* cases_ = new CaseTable(this);
  QSortFilterProxyModel* sorted_ = new QSortFilterProxyModel(this);
};

}  // namespace ks::ui
