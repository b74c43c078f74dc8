#pragma once

#include "profiling/analysis/history.h"
#include "ui/models/job.h"

namespace ks::ui {

/// The runs that the window knows, the oldest first. Those of a user's kernel in the folder of runs are the
/// steps of that kernel's history.
class RunCatalogue : public QObject {
  Q_OBJECT

 public:
  using Path = std::filesystem::path;

  RunCatalogue();

  const std::vector<RunSummary>& runs() const { return runs_; }
  /// Null if it is not known.
  const RunSummary* find(const Path& folder) const;
  bool isStep(const RunSummary& run) const;
  std::vector<const RunSummary*> stepsOf(const std::string& kernel) const;
  /// "fps_sample · 14:01:17", or its name.
  static QString titleOf(const RunSummary& run);
  /// "step 3 · 14:01:17", with its name if it has one. `number` is from 1.
  static QString titleOfStep(const RunSummary& run, qsizetype number);

  /// Adds those in the folder of runs, once they have been read.
  void findSaved();
  /// Or revises it.
  void add(const Run& run);
  void remove(const Path& folder);
  /// Either keeps the run for good. A blank name takes the name away.
  void setName(const Path& folder, const QString& name);
  void noteBaseline(const Path& folder);
  /// Deletes superseded automatic reruns beyond their size cap, other than those that hold a path in use.
  void prune(std::vector<Path> inUse);

 signals:
  void changed();
  void failed(const QString& message);

 private:
  void editNotes(const Path& folder, const std::function<void(RunNotes&)>& edit);

  std::vector<RunSummary> runs_;
  Path home_;  ///< the folder of runs, once it exists
  Job finding_, pruning_;
};

}  // namespace ks::ui
