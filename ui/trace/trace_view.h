#pragma once

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QStackedLayout>
#include <QTableView>

#include "ui/models/job.h"
#include "ui/models/trace_table.h"
#include "ui/trace/sorted_table.h"
#include "ui/trace/timeline_widget.h"

namespace ks::ui {

/// A trace: its timeline, and under that the table of the chosen span.
class TraceView : public QWidget {
  Q_OBJECT

 public:
  TraceView();

  /// Reads it on another thread, with progress and a button to cancel. An error is shown in its place.
  /// Without `read`, it only lets go of the last trace.
  void load(std::function<Trace(const Progress&)> read);
  void cancel();
  bool loading() const { return loading_.running(); }
  bool busy() const { return loading_.running() || summing_.running() || comparing_.running(); }
  /// Why the last trace did not open; empty if it did.
  QString failure() const { return failure_; }
  const std::shared_ptr<const Trace>& trace() const { return timeline_->timeline().trace; }
  /// Zooms to the last range of that name, and makes it the span. With none, it shows all.
  void revealRange(const std::string& name);
  /// Of the ranges round the selected event, the innermost first.
  std::vector<std::string> selectedRanges() const;

 signals:
  void loadingChanged();
  void loaded();
  /// The user has selected an event.
  void eventChosen();

 private:
  QWidget* buildWaitingPage();
  QWidget* buildTracePage();
  void setTrace(std::shared_ptr<const Trace> trace);
  void sumUp();
  void search();
  void listOperators();
  void findNext();
  /// Among the events with one of these names, whatever is being searched for.
  void findNextOf(const std::vector<std::uint32_t>& names);
  void askForComparison();
  void tell(const QString& text);
  void openInNsight();

  QStackedLayout* pages_ = new QStackedLayout(this);
  QLabel* message_;
  QProgressBar* progress_ = new QProgressBar;
  QPushButton* cancel_ = new QPushButton;
  TimelineWidget* timeline_ = new TimelineWidget;
  QLineEdit* search_ = new QLineEdit;
  QPushButton* nsight_ = new QPushButton;
  QPushButton* compare_ = new QPushButton;
  QLabel* hint_ = nullptr;
  QLabel* notes_;
  QLabel* summary_;
  QComboBox* shown_ = new QComboBox;
  TraceTable* model_ = new TraceTable(this);
  QTableView* table_ = new QTableView;
  SortedTable* operatorTable_;
  std::vector<OperatorTime> operators_;  ///< in the span
  std::vector<OperatorTime> listed_;     ///< those of them that match the search
  QString failure_;
  std::function<Trace(const Progress&)> read_;
  Job loading_, summing_, comparing_;
};

}  // namespace ks::ui
