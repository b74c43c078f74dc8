#pragma once

#include <QStackedLayout>
#include <QTabWidget>
#include <memory>

#include "ui/pictures/input_view.h"
#include "ui/pictures/result_tab.h"
#include "ui/trace/trace_view.h"
#include "ui/window/answer_header.h"
#include "ui/window/case_list.h"
#include "ui/window/start_page.h"

namespace ks::ui {

/// The centre of the window: a run's answer above its tabs; or else the start page, an input or a trace. It
/// makes the case table too, whose selection drives the tabs.
class RunPage : public QWidget {
  Q_OBJECT

 public:
  enum Tab : std::uint8_t { kResult, kTiming, kTrace, kEvidence, kRoofline, kCounters, kSource };

  RunPage();

  /// For the window to place and own.
  CaseList* table() const { return table_; }
  QTabWidget* tabs() const { return tabs_; }
  StartPage* start() const { return start_; }
  AnswerHeader* answer() const { return answer_; }
  const std::shared_ptr<const Run>& run() const { return run_; }
  const std::shared_ptr<const Run>& baseline() const { return baseline_; }
  TraceView* loneTrace() const { return loneTrace_; }
  /// Of the trace that is shown in a run's place; or blank.
  const std::filesystem::path& tracePath() const { return tracePath_; }
  bool showsInput() const { return pages_->currentWidget() == waiting_ && showsInput_; }
  const Case* selected() const;
  /// What a picture of the page would be of; null if there is nothing to see.
  QWidget* pictured() const;

  /// `waiting` is shown while the run has no cases, under the input's picture if that was there.
  void setRun(std::shared_ptr<const Run> run, const QString& waiting);
  void showStart();
  /// These words, under a picture of the input if its kind has one, and above the offers.
  void showInput(const QString& message, const std::string& kind, const std::shared_ptr<const Input>& input);
  void setMessage(const QString& message) { message_->setText(message); }
  /// For a run that has no folder yet. A run that is shown stays, and so does an input's picture.
  void showWaiting(const QString& message);
  bool isWaiting() const { return pages_->currentWidget() == waiting_ && !showsInput_ && !run_; }
  /// Buttons for what to do with an input.
  void offer(const QList<QAction*>& actions);
  void showTrace(const std::filesystem::path& file);
  void setBaseline(std::shared_ptr<const Run> baseline);
  /// Takes speed-ups over this variant.
  void setBase(const std::string& variant);
  /// In the runs that follow, a row of this kernel is selected until the user chooses another.
  void preferKernel(const std::string& file) { preferredKernel_ = file; }
  void goToError();

 signals:
  void caseSelected(const ks::Case& row);
  /// Or the baseline has, or something else has taken the place of a run.
  void selectionChanged();

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void showPage(QWidget* page);
  void leaveRun();
  void showSelection();
  /// The answer and, unless the picture is to stay as it is, the current tab.
  void present(bool withPicture);

  std::shared_ptr<const Run> run_, baseline_;
  QStackedLayout* pages_ = new QStackedLayout(this);
  CaseList* table_ = new CaseList;
  StartPage* start_ = new StartPage;
  QWidget* results_ = new QWidget;
  AnswerHeader* answer_ = new AnswerHeader;
  QTabWidget* tabs_ = new QTabWidget;
  ResultTab* result_ = new ResultTab;
  QWidget* waiting_ = new QWidget;
  InputView* input_ = new InputView;
  QLabel* message_;
  QWidget* offers_ = new QWidget;
  TraceView* loneTrace_ = new TraceView;
  std::filesystem::path tracePath_;
  int suggestedRow_ = -1;
  std::string preferredKernel_;
  bool showsInput_ = false;
};

}  // namespace ks::ui
