#pragma once

#include <QLabel>
#include <QTabWidget>
#include <QTableView>
#include <memory>

#include "ui/models/case_table.h"
#include "ui/views/input_view.h"
#include "ui/views/trace_view.h"

namespace ks::ui {

/// The centre of the window: the answer in a sentence, above the tabs. It makes the case table too, whose
/// selection drives them all.
class RunPage : public QWidget {
  Q_OBJECT

 public:
  enum Tab : std::uint8_t { kResult, kTiming, kTrace, kEvidence };

  RunPage();

  /// For the window to place and own.
  QTableView* table() const { return table_; }
  QTabWidget* tabs() const { return tabs_; }
  const std::shared_ptr<const Run>& run() const { return run_; }
  const std::shared_ptr<const Run>& baseline() const { return baseline_; }
  TraceView* loneTrace() const { return loneTrace_; }
  /// Of the trace that is shown in a run's place; or blank.
  const std::filesystem::path& tracePath() const { return tracePath_; }

  /// `waiting` is shown while the run has no cases.
  void setRun(std::shared_ptr<const Run> run, const QString& waiting);
  /// Shows no run, but these words, under a picture of the input if there is one.
  void showMessage(const QString& message, const Input* input = nullptr);
  void showTrace(const std::filesystem::path& file);
  const Case* selected() const;
  void setBaseline(std::shared_ptr<const Run> baseline);

 signals:
  void caseSelected(const ks::Case& row);
  /// Or the baseline has, or a trace has taken the place of a run.
  void selectionChanged();

 private:
  void showSelection();
  void showAnswer();
  void showCurrentTab();
  void fitColumns();

  std::shared_ptr<const Run> run_, baseline_;
  CaseTable* model_;
  QTableView* table_;
  QWidget* answer_;
  QLabel* icon_;
  QLabel* sentence_;
  QLabel* detail_;
  QTabWidget* tabs_;
  QLabel* message_;
  InputView* input_ = new InputView;
  TraceView* loneTrace_ = new TraceView;
  std::filesystem::path tracePath_;
  int suggestedRow_ = -1;
};

}  // namespace ks::ui
