#pragma once

#include <QMenu>

#include "ui/models/recent_files.h"

namespace ks::ui {

/// The dialogs that say what to open.
class FileMenu : public QMenu {
  Q_OBJECT

 public:
  explicit FileMenu(QWidget* window);

  /// Those that deserve a button too.
  QList<QAction*> openActions() const { return openActions_; }
  QAction* newKernel() const { return newKernel_; }
  RecentFiles& recent() { return recent_; }
  void openRecent(int row);
  void askForPair(const QString& left);
  /// Puts them after those that open.
  void addExports(const QList<QAction*>& actions);

 signals:
  void pathsChosen(const std::vector<std::filesystem::path>& paths, const ks::InputOptions& options);
  void itemsChosen(const std::vector<ks::OpenTarget>& items);
  void closeWanted();
  void newKernelChosen(const std::filesystem::path& file);
  void failed(const QString& message);

 private:
  void fillRecent(QMenu* menu);
  QString lastFolder() const;
  void askForFiles();
  void askForRawCloud();
  void askForFolder(const QString& title, const QString& start);
  void askForProgram(const std::string& program);
  void askForNewKernel();

  QList<QAction*> openActions_;
  QAction* newKernel_;
  RecentFiles recent_;
};

}  // namespace ks::ui
