#include "ui/window/main_window.h"

#include <QDockWidget>
#include <QDropEvent>

#include <QMenuBar>
#include <QMimeData>
#include <QStatusBar>
#include <QVBoxLayout>
#include <algorithm>
#include <ranges>

#include "kernels/api/error.h"
#include "profiling/results/answer.h"
#include "ui/models/text.h"
#include "ui/views/scene_widget.h"
#include "ui/views/style.h"

namespace ks::ui {
namespace {

std::vector<std::filesystem::path> localFiles(const QMimeData& data) {
  std::vector<std::filesystem::path> paths;
  for (const auto& url : data.urls()) {
    if (url.isLocalFile()) paths.push_back(toPath(url.toLocalFile()));
  }
  return paths;
}

QDockWidget* fixedDock(QWidget* content) {
  auto* dock = new QDockWidget;
  dock->setTitleBarWidget(new QWidget);
  dock->setFeatures(QDockWidget::NoDockWidgetFeatures);
  dock->setWidget(content);
  return dock;
}

}  // namespace

MainWindow::MainWindow() : status_(plainLabel()) {
  setWindowTitle("KernelScope");
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  resize(1440, 900);
  buildBody();
  connectWorkbench();
  connectOwnCode();
  connectExports();
  showBusy();

  connect(op_, &QComboBox::currentIndexChanged, this, &MainWindow::followOp);
  connect(sidebar_->runs(), &RunList::baselineChosen, this, [this](const QString& folder) {
    page_->setBaseline(nullptr);
    workbench_.loadBaseline(toPath(folder));
  });
  connect(sidebar_->runs(), &RunList::runChosen, this,
          [this](const QString& folder) { open({toPath(folder)}); });
  connect(sidebar_->runs(), &RunList::gone, this,
          [this](const QString& folder) { report(tr("The run %1 has been moved or deleted.").arg(folder)); });
  connect(sidebar_, &Sidebar::inputChosen, this, &MainWindow::followInput);
  connect(sidebar_, &Sidebar::rereadWanted, this, [this](const Opening& item) { openItems({item}); });
  connect(files_, &FileMenu::pathsChosen, this, &MainWindow::open);
  connect(files_, &FileMenu::pairChosen, this, [this](const Opening& pair) { openItems({pair}); });
  connect(files_, &FileMenu::failed, this, &MainWindow::report);
  connect(sidebar_->params(), &ParamForm::accepted, bar_->run(), &QAction::trigger);
  connect(bar_->run(), &QAction::triggered, this, [this] { runChosenOp(); });
  connect(bar_->record(), &QAction::triggered, this, [this] { runChosenOp(true); });
  connect(bar_->stop(), &QAction::triggered, this, [this] {
    due_.reset();
    workbench_.stop();
    exports_->job().cancel();
    page_->loneTrace()->cancel();
  });
  connect(page_->loneTrace(), &TraceView::loadingChanged, this, &MainWindow::showBusy);
  connect(bar_->device(), &DeviceBox::remoteWanted, this, [this](const Placement& placement) {
    problem_->hide();
    workbench_.findOps(placement);
    status_->setText(tr("Connecting through %1…").arg(qt(placement.launcher)));
  });
  connect(page_, &RunPage::caseSelected, this, &MainWindow::followCase);
}

void MainWindow::buildBody() {
  menuBar()->addMenu(files_);
  menuBar()->addMenu(bar_->menu());
  addToolBar(bar_);
  auto* centre = new QWidget;
  auto* layout = new QVBoxLayout(centre);
  layout->setContentsMargins(2, 9, 9, 0);
  layout->addWidget(problem_);
  layout->addWidget(page_, 1);
  setCentralWidget(centre);

  QDockWidget* left = fixedDock(sidebar_);
  QDockWidget* bottom = fixedDock(page_->table());
  connect(page_, &RunPage::selectionChanged, bottom,
          [this, bottom] { bottom->setVisible(page_->tracePath().empty()); });
  addDockWidget(Qt::LeftDockWidgetArea, left);
  addDockWidget(Qt::BottomDockWidgetArea, bottom);
  resizeDocks({left}, {260}, Qt::Horizontal);
  resizeDocks({bottom}, {7 * (fontMetrics().height() + 7)}, Qt::Vertical);

  status_->setObjectName("status");
  progress_->setFixedWidth(200);
  progress_->setObjectName("progress");
  statusBar()->addWidget(status_, 1);
  statusBar()->addPermanentWidget(progress_);
}

void MainWindow::connectWorkbench() {
  connect(&workbench_, &Workbench::opsFound, this,
          [this](const Catalogue& catalogue, const Placement& placement) {
            bar_->device()->addDevices(catalogue, placement);
            builtIn_ = catalogue.specs;
            fillOps();
            runIfDue();
          });
  connect(&workbench_, &Workbench::localGpuTimed, this, &SceneWidget::setPaused);
  connect(&workbench_, &Workbench::inputLoaded, this,
          [this](const std::shared_ptr<const Input>& input, const Opening& from) {
            sidebar_->addInput(input, from);
            followInput();
          });
  connect(&workbench_, &Workbench::runLoaded, this, [this](const std::shared_ptr<const Run>& run, bool live) {
    sidebar_->runs()->add(qt(run->folder.string()));
    if (!live) followsLiveRun_ = false;
    if (!live || followsLiveRun_ || (page_->run() && page_->run()->folder == run->folder)) showRun(run);
  });
  connect(&workbench_, &Workbench::baselineLoaded, page_, &RunPage::setBaseline);
  connect(&workbench_, &Workbench::loneImage, files_, &FileMenu::askForPair);
  connect(&workbench_, &Workbench::runningChanged, this, &MainWindow::showBusy);
  connect(&workbench_, &Workbench::readingChanged, this, &MainWindow::showBusy);
  connect(&workbench_, &Workbench::readingProgress, this, [this](int percent) {
    progress_->setFormat("%p%");
    progress_->setRange(0, percent > 0 ? 100 : 0);
    progress_->setValue(percent);
    progress_->show();
  });
  connect(&workbench_, &Workbench::progress, this, [this](int done, int total, const QString& activity) {
    status_->setText(activity);
    progress_->setFormat(tr("%v of %m cases"));
    progress_->setVisible(total > 0);
    progress_->setRange(0, std::max(total, 1));
    progress_->setValue(done);
  });
  connect(&workbench_, &Workbench::failed, this, &MainWindow::report);
}

void MainWindow::connectOwnCode() {
  connect(&sidebar_->code(), &OwnCode::changed, this, &MainWindow::fillOps);
  connect(&sidebar_->code(), &OwnCode::unreadable, this, &MainWindow::report);
  connect(&sidebar_->code(), &OwnCode::saved, this, [this](const OwnCode::Item& item) {
    sidebar_->runs()->chooseBaseline(lastBuild_);
    runOwn(item);
  });
  connect(&workbench_, &Workbench::runLoaded, this, [this](const std::shared_ptr<const Run>& run, bool live) {
    for (const Case& row : run->cases) {
      const bool timed = row.headline() != nullptr;
      if (!live || !isOwn(*run, row) || (lastBuildTimed_ && !timed)) continue;
      lastBuild_ = qt(run->folder.string());
      lastBuildTimed_ = timed;
    }
  });
  connect(files_, &FileMenu::newKernelChosen, this, [this](const std::filesystem::path& file) {
    try {
      writeStarter(op_->currentText().toStdString(), file);
      open({file});
    } catch (const std::exception& error) {
      report(QString::fromUtf8(error.what()));
    }
  });
}

void MainWindow::connectExports() {
  files_->addExports(exports_->actions());
  // Queued, so that it comes after the status is cleared.
  connect(
      exports_, &Exports::exported, this,
      [this](const QString& file) { status_->setText(tr("Exported %1").arg(file)); }, Qt::QueuedConnection);
  connect(&exports_->job(), &Job::failed, this, &MainWindow::report);
  connect(&exports_->job(), &Job::progressed, &workbench_, &Workbench::readingProgress);
  connect(&exports_->job(), &Job::runningChanged, this, [this] {
    showBusy();
    if (!exports_->job().running()) return;
    problem_->hide();
    status_->setText(tr("Exporting…"));
  });
}

void MainWindow::begin(const std::vector<std::filesystem::path>& paths, const InputOptions& options) {
  workbench_.findOps();
  const auto saved = savedRuns();
  for (const auto& folder : saved | std::views::reverse) sidebar_->runs()->add(qt(folder.string()));
  if (!paths.empty() || !saved.empty()) {
    page_->showMessage(tr("Open or drop a point cloud, a stereo pair, a kernel, a run folder or a trace."));
    open(paths.empty() ? std::vector{saved.front()} : paths, options);
  } else {
    page_->showMessage(tr("Running the built-in sample…"));
    Request sample;
    sample.ops = {"fps", "ball_query", "ms_deform_attn"};  // one for each kind of picture
    start(sample);
  }
}

void MainWindow::open(const std::vector<std::filesystem::path>& paths, const InputOptions& options) {
  try {
    openItems(sortOut(paths, options));
  } catch (const std::exception& error) {
    report(QString::fromUtf8(error.what()));
  }
}

void MainWindow::openItems(std::vector<Opening> items) {
  problem_->hide();
  std::optional<OwnCode::Item> code;
  for (const auto& item : items) {
    if (item.isCode) code = sidebar_->code().add(item.path);
    if (item.isTrace) showTrace(item.path);
  }
  std::erase_if(items, [](const Opening& item) { return item.isCode || item.isTrace; });
  if (!items.empty()) {
    const QString first =
        items.front().path.empty() ? sidebar_->inputName() : qt(items.front().path.string());
    workbench_.open(std::move(items));
    status_->setText(tr("Reading %1…").arg(first));
  }
  if (code) runOwn(*code);
}

void MainWindow::runOwn(const OwnCode::Item& item) {
  due_ = item;
  workbench_.stopRun();
  runIfDue();
}

void MainWindow::runIfDue() {
  if (!due_ || workbench_.running() || workbench_.reading() || bar_->device()->count() == 0) return;
  const OwnCode::Item item = std::move(*due_);
  due_.reset();
  if (!item.isFor(op_->currentText().toStdString())) op_->setCurrentText(qt(item.ops[0]));
  if (item.isFor(op_->currentText().toStdString())) {
    runChosenOp();
  } else {
    report(tr("%1 is a kernel for %2. There is no such op; if it is yours, open its folder.")
               .arg(qt(item.name), qt(item.ops[0])));
  }
}

void MainWindow::showRun(const std::shared_ptr<const Run>& run) {
  previewsInput_ = false;
  const QString folder = qt(run->folder.string());
  sidebar_->runs()->add(folder);
  sidebar_->runs()->mark(folder);
  // Until this machine's worker has answered, the run says what there is.
  if (builtIn_.empty() && run->fact("/imported_from").empty()) {
    builtIn_ = run->specs;
    fillOps();
  }
  const bool complete = run->header.value("status", Json()) == "complete";
  const bool live =
      workbench_.running() && followsLiveRun_ && run->header.value("status", Json()) == "unfinished";
  page_->setRun(run, live ? tr("Running the reference…") : tr("This run ended before its first case."));
  if (!run->fact("/imported_from").empty()) page_->tabs()->setCurrentIndex(RunPage::kTiming);
  if (!live) status_->setText(complete ? folder : tr("%1 (not run to its end)").arg(folder));
  if (!live && !run->warnings.empty()) report(qt(run->warnings.front()));
}

void MainWindow::showTrace(const std::filesystem::path& file) {
  previewsInput_ = followsLiveRun_ = false;
  sidebar_->runs()->mark({});
  page_->showTrace(std::filesystem::absolute(file));
  status_->setText(qt(page_->tracePath().string()));
}

void MainWindow::fillOps() {
  const QString chosen = op_->currentText();
  {
    const QSignalBlocker whileFilling(op_);
    specs_ = builtIn_;
    for (const auto& item : sidebar_->code().items()) {
      if (item.spec && item.used) specs_.push_back(*item.spec);
    }
    op_->clear();
    for (const auto& spec : specs_) op_->addItem(qt(spec.name));
    if (!specs_.empty()) op_->setCurrentText(qt(fittingOp().name));
    op_->setCurrentText(chosen);
  }
  followOp();
}

const OpSpec& MainWindow::fittingOp() const {
  return *std::ranges::max_element(specs_, {}, [&](const OpSpec& spec) { return sidebar_->fitOf(spec); });
}

void MainWindow::followOp() {
  if (op_->currentIndex() < 0) return;
  const OpSpec& spec = specs_.at(op_->currentIndex());
  op_->setToolTip(plainTip(qt(spec.title)));
  const bool suited = sidebar_->fitOf(spec) > 0;
  sidebar_->selectInputFor(spec);
  if (previewsInput_ && !suited) previewInput();
  sidebar_->params()->setOp(sidebar_->code().withConstants(spec));
  bar_->run()->setEnabled(!workbench_.running());
}

void MainWindow::followCase(const Case& row) {
  if (const Json input = inputOf(*page_->run(), row);
      input.is_object() && input.value("kind", Json()).is_string())
    sidebar_->selectInputWith(input.value("files", Json::array()), input.at("kind"));
  op_->setCurrentText(qt(row.op));
}

void MainWindow::followInput() {
  if (!specs_.empty() && sidebar_->fitOf(specs_.at(op_->currentIndex())) < sidebar_->fitOf(fittingOp()))
    op_->setCurrentText(qt(fittingOp().name));
  followsLiveRun_ = false;
  sidebar_->runs()->mark({});
  status_->clear();
  previewInput();
}

void MainWindow::previewInput() {
  previewsInput_ = true;
  const bool unsuited = !specs_.empty() && sidebar_->fitOf(fittingOp()) == 0;
  const QString message =
      unsuited ? tr("The arrays of %1 are not named after any op's ports. `kernelscope list` names those.")
               : tr("%1 is ready. Press Run (Ctrl+R) to check and time the op's kernels on it.");
  page_->showMessage(message.arg(sidebar_->inputName()), sidebar_->input().get());
}

void MainWindow::runChosenOp(bool records) {
  Request request = bar_->request();
  request.nsys = records;
  if (records) page_->tabs()->setCurrentIndex(RunPage::kTrace);
  sidebar_->code().addTo(request);
  if (sidebar_->input()) request.inputs = {sidebar_->input()};
  request.settings = sidebar_->params()->settings();
  start(std::move(request));
}

void MainWindow::start(Request request) {
  problem_->hide();
  followsLiveRun_ = true;
  workbench_.start(std::move(request));
}

void MainWindow::showBusy() {
  const bool busy = workbench_.running() || workbench_.reading() || exports_->job().running() ||
                    page_->loneTrace()->loading();
  bar_->run()->setEnabled(!workbench_.running() && !specs_.empty());
  bar_->stop()->setEnabled(busy);
  progress_->hide();
  if (!workbench_.reading()) sidebar_->describeInput();
  if (!workbench_.running() && page_->run() && page_->run()->cases.empty())
    page_->setRun(page_->run(), tr("This run ended before its first case."));
  const QString shown = qt((page_->run() ? page_->run()->folder : page_->tracePath()).string());
  if (!busy && (shown.isEmpty() || !status_->text().contains(shown))) status_->clear();
  runIfDue();
}

void MainWindow::report(const QString& problem) {
  problem_->report(problem);
  status_->clear();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!localFiles(*event->mimeData()).empty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  if (const auto paths = localFiles(*event->mimeData()); !paths.empty()) open(paths);
}

}  // namespace ks::ui
