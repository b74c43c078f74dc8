#pragma once

#include <QMainWindow>
#include <QProgressBar>

#include "ui/models/workbench.h"
#include "ui/window/exports.h"
#include "ui/window/file_menu.h"
#include "ui/window/problem_banner.h"
#include "ui/window/run_bar.h"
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
  void showTrace(const std::filesystem::path& file);
  RunPage* page() const { return page_; }

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void buildBody();
  void connectWorkbench();
  void connectOwnCode();
  void connectExports();

  void open(const std::vector<std::filesystem::path>& paths, const InputOptions& options = {});
  void openItems(std::vector<Opening> items);

  /// Chooses its op, and runs as soon as that is possible.
  void runOwn(const OwnCode::Item& item);
  void runIfDue();

  void fillOps();
  void followOp();
  void followInput();
  void previewInput();
  void followCase(const Case& row);
  void runChosenOp(bool records = false);
  void start(Request request);
  void showBusy();
  /// The first of those that suit the selected input best.
  const OpSpec& fittingOp() const;
  void report(const QString& problem);

  std::vector<OpSpec> builtIn_, specs_;
  Sidebar* sidebar_ = new Sidebar;
  RunPage* page_ = new RunPage;
  FileMenu* files_ = new FileMenu(this);
  Exports* exports_ = new Exports(page_);
  RunBar* bar_ = new RunBar(files_->openActions(), sidebar_->runs()->baselineBox());
  QComboBox* op_ = bar_->op();
  ProblemBanner* problem_ = new ProblemBanner;
  QLabel* status_;
  QProgressBar* progress_ = new QProgressBar;
  bool followsLiveRun_ = false;
  bool previewsInput_ = false;
  std::optional<OwnCode::Item> due_;
  /// The newest run of the user's code that is worth comparing the next build with.
  QString lastBuild_;
  bool lastBuildTimed_ = false;
  Workbench workbench_;
};

}  // namespace ks::ui
