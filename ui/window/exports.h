#pragma once

#include <QAction>

#include "ui/models/job.h"
#include "ui/window/run_page.h"

namespace ks::ui {

/// The actions that save what a page shows: a report, a comparison, a trace or a result.
class Exports : public QObject {
  Q_OBJECT

 public:
  explicit Exports(RunPage* page);

  QList<QAction*> actions() const { return {report_, comparison_, trace_, result_}; }
  Job& job() { return job_; }

 signals:
  void exported(const QString& file);

 private:
  QAction* add(const char* name, const QString& text, const QKeySequence& keys, void (Exports::*ask)());
  void followPage();
  /// Blank if the user calls it off. `filter` is which of the filters was chosen.
  std::filesystem::path askForFile(const QStringList& filters, qsizetype* filter = nullptr) const;
  void save(const std::filesystem::path& file, std::function<void(const Progress&)> write);
  void askForReport() { askForReportSince({}); }
  void askForComparison() { askForReportSince(page_->baseline()->folder); }
  void askForReportSince(const std::filesystem::path& before);
  void askForTrace();
  void askForResult();

  RunPage* page_;
  QAction *report_, *comparison_, *trace_, *result_;
  Job job_;
};

}  // namespace ks::ui
