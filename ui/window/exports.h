#pragma once

#include <QAction>

#include "ui/widgets/saver.h"
#include "ui/window/run_page.h"

namespace ks::ui {

/// The actions that save what a page shows: a report, a comparison, a picture, a trace or a result.
class Exports : public QObject {
  Q_OBJECT

 public:
  Exports(RunPage* page, Saver& saver);

  QList<QAction*> actions() const { return {report_, comparison_, picture_, trace_, result_}; }
  QAction* report() const { return report_; }

 private:
  QAction* add(const char* name, const QString& text, const QKeySequence& keys, void (Exports::*ask)());
  void followPage();
  /// Blank if the user calls it off. `filter` is which of the filters was chosen.
  std::filesystem::path askForFile(const QStringList& filters, qsizetype* filter = nullptr) const;
  void askForReport() { askForReportSince({}); }
  void askForComparison() { askForReportSince(page_->baseline()->folder); }
  void askForReportSince(const std::filesystem::path& before);
  void askForPicture() { saver_.savePicture(page_->pictured()); }
  void askForTrace();
  void askForResult();

  RunPage* page_;
  Saver& saver_;
  QAction *report_, *comparison_, *picture_, *trace_, *result_;
};

}  // namespace ks::ui
