#pragma once

#include "ui/window/runner.h"

namespace ks::ui {

/// Opens what the user asks for, and decides what the page and the status line show.
class Flow : public QObject {
  Q_OBJECT

 public:
  explicit Flow(const Parts& parts);

  /// Finds the ops and the saved runs, then opens `paths`. With none, the first launch runs the sample.
  void begin(const std::vector<std::filesystem::path>& paths, const InputOptions& options);
  void open(const std::vector<std::filesystem::path>& paths, const InputOptions& options = {});
  void showRun(const std::shared_ptr<const Run>& run);
  /// Fills in the parameters that a run was given.
  void recoverSettings(const Run& run, bool live = false);
  void showTrace(const std::filesystem::path& file);
  /// Ends the run, the reading and the export.
  void stop();

 private:
  void connectRuns();
  /// The runs, the trace and the inputs that are open.
  Saver::Paths openFiles() const;
  void connectParts();
  void connectWorkbench();
  void openItems(std::vector<OpenTarget> items);
  void ask(const OpenTarget& item, const AmbiguousInput& question, bool thenRuns);
  void takeRun(const std::shared_ptr<const Run>& run, bool live);
  void recoverInputs(const Run& run);
  void followCase();
  void followInput();
  QString invitation() const;
  void previewInput();
  void close();
  void showBusy();
  void report(const QString& problem);

  const Parts& parts_;
  Workbench workbench_;
  OpChoice choice_{parts_};
  Runner runner_{parts_, choice_, workbench_};
  bool followsLiveRun_ = false;
  bool welcomes_ = false;
};

}  // namespace ks::ui
