#include "ui/models/run_catalogue.h"

#include <QDateTime>

#include "profiling/analysis/rerun_pruning.h"
#include "ui/models/text.h"

namespace ks::ui {
namespace {

constexpr QLatin1StringView kFolderStamp("yyyy-MM-dd_HH-mm-ss");

// Blank unless the folder's name begins with a time.
QString startOf(const RunSummary& run) {
  const auto time =
      QDateTime::fromString(qt(run.folder.filename().string()).left(kFolderStamp.size()), kFolderStamp);
  return time.toString(time.date() == QDate::currentDate() ? "HH:mm:ss" : "MM-dd HH:mm");
}

QString withDots(QStringList parts) {
  parts.removeAll("");
  return parts.join("  ·  ");
}

std::filesystem::path canonicalRunsDirectory() {
  std::error_code absent;
  return std::filesystem::canonical(runsDirectory(), absent);
}

}  // namespace

RunCatalogue::RunCatalogue() {
  for (const Job* job : {&finding_, &pruning_}) connect(job, &Job::failed, this, &RunCatalogue::failed);
}

const RunSummary* RunCatalogue::find(const Path& folder) const {
  const auto found = std::ranges::find(runs_, folder, &RunSummary::folder);
  return found == runs_.end() ? nullptr : &*found;
}

bool RunCatalogue::isStep(const RunSummary& run) const {
  return !run.kernels.empty() && run.folder.parent_path() == home_;
}

std::vector<const RunSummary*> RunCatalogue::stepsOf(const std::string& kernel) const {
  std::vector<const RunSummary*> steps;
  for (const RunSummary& run : runs_) {
    if (run.resultOf(kernel) != nullptr && isStep(run)) steps.push_back(&run);
  }
  return steps;
}

QString RunCatalogue::titleOf(const RunSummary& run) {
  const QString start = startOf(run);
  const QString label = qt(run.folder.filename().string()).mid(start.isEmpty() ? 0 : kFolderStamp.size() + 1);
  return withDots({run.notes.name.empty() ? label : qt(run.notes.name), start});
}

QString RunCatalogue::titleOfStep(const RunSummary& run, qsizetype number) {
  return withDots({tr("step %1").arg(number), qt(run.notes.name), startOf(run)});
}

void RunCatalogue::findSaved() {
  finding_.start([this, folder = runsDirectory()](const Progress& progress) {
    return [this, saved = summariseRuns(folder, progress)]() mutable {
      // What was added meanwhile is at least as new.
      for (RunSummary& run : runs_) {
        const auto same = std::ranges::find(saved, run.folder, &RunSummary::folder);
        (same != saved.end() ? *same : saved.emplace_back()) = std::move(run);
      }
      runs_ = std::move(saved);
      home_ = canonicalRunsDirectory();
      emit changed();
    };
  });
}

void RunCatalogue::add(const Run& run) {
  const auto same = std::ranges::find(runs_, run.folder, &RunSummary::folder);
  (same != runs_.end() ? *same : runs_.emplace_back()) = RunSummary::of(run);
  home_ = canonicalRunsDirectory();
  emit changed();
}

void RunCatalogue::remove(const Path& folder) {
  std::erase_if(runs_, [&](const RunSummary& run) { return run.folder == folder; });
  emit changed();
}

void RunCatalogue::setName(const Path& folder, const QString& name) {
  editNotes(folder, [&](RunNotes& notes) { notes.name = name.simplified().toStdString(); });
}

void RunCatalogue::noteBaseline(const Path& folder) {
  if (!RunNotes::read(folder).automaticAt.empty())
    editNotes(folder, [](RunNotes& notes) { notes.wasBaseline = true; });
}

void RunCatalogue::editNotes(const Path& folder, const std::function<void(RunNotes&)>& edit) {
  RunNotes notes = RunNotes::read(folder);
  edit(notes);
  try {
    notes.write(folder);
  } catch (const MachineError& error) {
    emit failed(QString::fromUtf8(error.what()));
    return;
  }
  if (const auto run = std::ranges::find(runs_, folder, &RunSummary::folder); run != runs_.end())
    run->notes = notes;
  emit changed();
}

void RunCatalogue::prune(std::vector<Path> inUse) {
  if (pruning_.running()) return;
  pruning_.start([this, folder = runsDirectory(), inUse = std::move(inUse)](const Progress& /*progress*/) {
    return [this, deleted = pruneReruns(folder, maxRerunBytes(), inUse)] {
      if (std::erase_if(
              runs_, [&](const RunSummary& run) { return std::ranges::count(deleted, run.folder) > 0; }) > 0)
        emit changed();
    };
  });
}

}  // namespace ks::ui
