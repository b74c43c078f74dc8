#pragma once

#include <QMenu>

#include "profiling/run/opening.h"

namespace ks::ui {

/// The dialogs that say what to open, and where to export to.
class FileMenu : public QMenu {
  Q_OBJECT

 public:
  explicit FileMenu(QWidget* window);

  /// Those that deserve a button too.
  QList<QAction*> openActions() const { return openActions_; }
  void askForPair(const QString& left);
  /// ".ply" or ".pfm"; blank while there is nothing to export.
  void setExportEnding(const QString& ending);

 signals:
  void pathsChosen(const std::vector<std::filesystem::path>& paths, const ks::InputOptions& options);
  void pairChosen(const ks::Opening& pair);
  void newKernelChosen(const std::filesystem::path& file);
  void exportChosen(const std::filesystem::path& file);

 private:
  void askForFiles(const QString& title, const QString& kinds);
  void askForClouds();
  void askForRawCloud();
  void askForFolder(const QString& title, const QString& start);
  void askForExport();
  void askForKernels();
  void askForNewKernel();

  QList<QAction*> openActions_;
  QAction* export_;
  QString ending_;
};

}  // namespace ks::ui
