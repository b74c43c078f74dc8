#pragma once

#include <QWidget>

#include "profiling/analysis/compare.h"

namespace ks::ui {

/// The selected case, with its run and any baseline.
struct Selection {
  std::shared_ptr<const Run> run;
  const Case& row;
  const Run* baseline = nullptr;
  std::span<const Change> changes{};  ///< by row; empty without a baseline

  /// The baseline's case that one of the run's is compared with, or null.
  const Case* before(const Case& other) const {
    return changes.empty() ? nullptr : changes[indexOf(other)].before;
  }
  int indexOf(const Case& other) const { return static_cast<int>(&other - run->cases.data()); }
};

/// A tab: a view of the selected case.
class CaseView : public QWidget {
  Q_OBJECT

 public:
  virtual void present(const Selection& selection) = 0;
  /// Lets go of what it holds of a run.
  virtual void clear() {}

 signals:
  /// The user has chosen something that belongs to this case.
  void caseChosen(int row);
};

}  // namespace ks::ui
