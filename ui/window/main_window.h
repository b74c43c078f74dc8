#pragma once

#include <QComboBox>
#include <QMainWindow>
#include <QProgressBar>

#include "ui/models/workbench.h"
#include "ui/window/file_menu.h"
#include "ui/window/run_page.h"
#include "ui/window/sidebar.h"

namespace ks::ui {

class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  MainWindow();

  /// Finds the ops and the saved runs, then opens `paths`. With none, it shows the newest run, or on the
  /// first launch runs the built-in sample.
  void begin(const std::vector<std::filesystem::path>& paths, const InputOptions& options = {});
  void showRun(const std::shared_ptr<const Run>& run);
  RunPage* page() const { return page_; }

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void buildActions();
  void buildBody();
  void connectWorkbench();

  void open(const std::vector<std::filesystem::path>& paths, const InputOptions& options = {});
  void openItems(std::vector<Opening> items);

  void setOps(std::vector<OpSpec> specs);
  void followOp();
  void followInput();
  void previewInput();
  void followCase(const Case& row);
  void runChosenOp();
  void start(Request request);
  void showBusy();
  /// The first of those that suit the selected input best.
  const OpSpec& fittingOp() const;
  void report(const QString& problem);

  std::vector<OpSpec> specs_;
  Sidebar* sidebar_ = new Sidebar;
  RunPage* page_ = new RunPage;
  QComboBox* op_ = new QComboBox;
  QComboBox* device_ = new QComboBox;
  FileMenu* files_ = new FileMenu(this);
  QAction* keepFull_ = nullptr;
  QAction* run_ = nullptr;
  QAction* stop_ = nullptr;
  QLabel* problem_;
  QLabel* status_;
  QProgressBar* progress_ = new QProgressBar;
  bool followsLiveRun_ = false;
  bool previewsInput_ = false;
  Workbench workbench_;
};

}  // namespace ks::ui
