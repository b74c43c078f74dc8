#pragma once

#include <QTimer>

#include "ui/models/workbench.h"
#include "ui/window/op_choice.h"

namespace ks::ui {

/// Decides when to run: at the user's word, when a kernel is saved, and when a parameter changes.
class Runner : public QObject {
  Q_OBJECT

 public:
  /// The longest that an op's rows may have taken, for it to run again unasked.
  static constexpr double kShortRunMs = 10'000;

  Runner(const Parts& parts, OpChoice& choice, Workbench& workbench);

  void runSample();
  /// Chooses the op again after the input that is being read, which may suit another better.
  void runOnceRead(const std::string& op);
  /// Chooses its op too.
  void runUserKernel(const UserCode::Item& item, bool isAutomatic = false);
  /// Forgets what was waiting to run.
  void cancel();
  /// Of an edit that has not been acted on yet.
  void cancelRerun() { typing_.stop(); }

 signals:
  void started();
  void failed(const QString& message);

 private:
  void connectUserCode();
  /// Calls it once nothing is being read or run, in the place of any that was waiting.
  void whenFree(std::function<void()> action);
  void runIfDue();
  void run(const std::function<Request()>& request);
  /// `extend` adds to the request what a profiler is to do.
  void runChosenOp(const std::function<void(Request&)>& extend = [](Request&) {});
  void profileSelected();
  void start(Request request);
  void followEdit();
  void enableActions();

  const Parts& parts_;
  OpChoice& choice_;
  Workbench& workbench_;
  std::function<void()> due_;
  QTimer typing_;
  bool rerunning_ = false;
  bool isProfiling_ = false;  ///< the last run was profiled, so the next save's is too
  /// The newest run of the user's code that is worth comparing the next build with.
  QString lastBuild_;
  bool lastBuildTimed_ = false;
};

}  // namespace ks::ui
