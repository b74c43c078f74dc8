#pragma once

#include <QMenu>

#include "profiling/run/opening.h"

namespace ks::ui {

/// The dialogs that say what to open.
class FileMenu : public QMenu {
  Q_OBJECT

 public:
  explicit FileMenu(QWidget* window);

  /// Those that deserve a button too.
  QList<QAction*> openActions() const { return openActions_; }
  void askForPair(const QString& left);
  /// Puts them before Quit.
  void addExports(const QList<QAction*>& actions);

 signals:
  void pathsChosen(const std::vector<std::filesystem::path>& paths, const ks::InputOptions& options);
  void pairChosen(const ks::Opening& pair);
  void newKernelChosen(const std::filesystem::path& file);
  void failed(const QString& message);

 private:
  void askForFiles(const QString& title, const QString& kinds);
  void askForClouds();
  void askForRawCloud();
  void askForFolder(const QString& title, const QString& start);
  void askForNsys();
  void askForKernels();
  void askForNewKernel();

  QList<QAction*> openActions_;
};

}  // namespace ks::ui
