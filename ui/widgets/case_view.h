#pragma once

#include <QWidget>

#include "profiling/report/case_in_run.h"

namespace ks::ui {

/// The selected case, with its run and any baseline.
struct Selection {
  std::shared_ptr<const Run> run;
  const Case& row;
  const Run* baseline = nullptr;
  std::span<const Change> changes{};   ///< by row; empty without a baseline
  std::string_view base = kReference;  ///< the variant that speed-ups are taken over

  CaseInRun subject() const { return {*run, row, changes, base}; }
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
