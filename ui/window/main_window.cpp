#include "ui/window/main_window.h"

#include <QDockWidget>
#include <QDropEvent>

#include <QMenuBar>
#include <QMimeData>
#include <QStatusBar>
#include <QStyle>
#include <QToolBar>
#include <QVBoxLayout>
#include <algorithm>
#include <ranges>

#include "kernels/api/error.h"
#include "profiling/report/export.h"
#include "ui/models/answer.h"
#include "ui/models/text.h"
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

void addChoice(QToolBar* bar, const QString& name, const QString& label, QComboBox* choice) {
  choice->setObjectName(name);
  choice->setAccessibleName(label);
  choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  choice->setMaximumWidth(260);
  QLabel* title = plainLabel(label);
  title->setContentsMargins(8, 0, 4, 0);
  title->setMinimumWidth(title->sizeHint().width());
  bar->addWidget(title);
  bar->addWidget(choice);
}

}  // namespace

MainWindow::MainWindow() : problem_(plainLabel({}, true)), status_(plainLabel()) {
  setWindowTitle("KernelScope");
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  resize(1440, 900);
  buildActions();
  buildBody();
  connectWorkbench();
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
  connect(files_, &FileMenu::exportChosen, this, [this](const std::filesystem::path& file) {
    problem_->hide();
    if (const Case* row = page_->selected()) workbench_.exportResult(page_->run(), *row, file);
  });
  connect(page_, &RunPage::selectionChanged, this, [this] {
    files_->setExportEnding(page_->selected() != nullptr ? qt(exportEnding(*page_->selected())) : QString());
  });
  connect(sidebar_->params(), &ParamForm::accepted, run_, &QAction::trigger);
  connect(page_, &RunPage::caseSelected, this, &MainWindow::followCase);
}

void MainWindow::buildActions() {
  menuBar()->addMenu(files_);
  QMenu* running = menuBar()->addMenu(tr("&Run"));
  run_ = running->addAction(style()->standardIcon(QStyle::SP_MediaPlay), tr("&Run"), QKeySequence("Ctrl+R"),
                            this, &MainWindow::runChosenOp);
  stop_ = running->addAction(style()->standardIcon(QStyle::SP_MediaStop), tr("&Stop"), QKeySequence("Esc"),
                             this, [this] { workbench_.stop(); });

  running->addSeparator();
  keepFull_ = running->addAction(tr("&Keep whole arrays"));
  keepFull_->setCheckable(true);

  QToolBar* bar = addToolBar(tr("Main"));
  bar->setMovable(false);
  bar->setIconSize({16, 16});
  bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  const auto opening = files_->openActions();
  bar->addActions(opening);
  bar->addSeparator();
  addChoice(bar, "op", tr("Op"), op_);
  device_->setPlaceholderText(tr("default"));
  addChoice(bar, "device", tr("Device"), device_);
  bar->addActions({run_, stop_});
  bar->addSeparator();
  addChoice(bar, "baseline", tr("Baseline run"), sidebar_->runs()->baselineBox());
  for (const auto& [action, name] :
       {std::pair(opening[0], "open-cloud"), {opening[1], "open-pair"}, {run_, "run"}, {stop_, "stop"}}) {
    bar->widgetForAction(action)->setObjectName(name);
  }
}

void MainWindow::buildBody() {
  problem_->setObjectName("problem");
  problem_->setStyleSheet(
      "background: #fdecea; color: #8a1c0f; border: 1px solid #e6a59c; border-radius: 4px; padding: 8px");
  problem_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  problem_->hide();
  auto* centre = new QWidget;
  auto* layout = new QVBoxLayout(centre);
  layout->setContentsMargins(2, 9, 9, 0);
  layout->addWidget(problem_);
  layout->addWidget(page_, 1);
  setCentralWidget(centre);

  QDockWidget* left = fixedDock(sidebar_);
  QDockWidget* bottom = fixedDock(page_->table());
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
  connect(&workbench_, &Workbench::opsFound, this, [this](const Catalogue& catalogue) {
    for (const auto& [id, name] : catalogue.devices) device_->addItem(qt(id) + "  " + qt(name), qt(id));
    if (!catalogue.whyNoGpu.empty())
      device_->setToolTip(plainTip(tr("There is no GPU to choose: %1.").arg(qt(catalogue.whyNoGpu))));
    device_->setCurrentIndex(0);
    setOps(catalogue.specs);
  });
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
  connect(&workbench_, &Workbench::exported, this,
          [this](const QString& file) { status_->setText(tr("Exported %1").arg(file)); });
  connect(&workbench_, &Workbench::runningChanged, this, &MainWindow::showBusy);
  connect(&workbench_, &Workbench::readingChanged, this, &MainWindow::showBusy);
  connect(&workbench_, &Workbench::readingProgress, this, [this](int percent) {
    progress_->setFormat("%p%");
    progress_->setRange(0, 100);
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

void MainWindow::begin(const std::vector<std::filesystem::path>& paths, const InputOptions& options) {
  workbench_.findOps();
  const auto saved = savedRuns();
  for (const auto& folder : saved | std::views::reverse) sidebar_->runs()->add(qt(folder.string()));
  if (!paths.empty() || !saved.empty()) {
    page_->showMessage(tr("Open or drop a point cloud, a stereo pair or a run folder."));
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
  } catch (const InputError& error) {
    report(QString::fromUtf8(error.what()));
  }
}

void MainWindow::openItems(std::vector<Opening> items) {
  problem_->hide();
  const QString first = items.front().path.empty() ? sidebar_->inputName() : qt(items.front().path.string());
  workbench_.open(std::move(items));
  status_->setText(tr("Reading %1…").arg(first));
}

void MainWindow::showRun(const std::shared_ptr<const Run>& run) {
  previewsInput_ = false;
  const QString folder = qt(run->folder.string());
  sidebar_->runs()->add(folder);
  sidebar_->runs()->mark(folder);
  // Until this machine's worker has answered, the run says what there is.
  if (specs_.empty()) setOps(run->specs);
  const bool complete = run->header.value("status", Json()) == "complete";
  const bool live =
      workbench_.running() && followsLiveRun_ && run->header.value("status", Json()) == "unfinished";
  page_->setRun(run, live ? tr("Running the reference…") : tr("This run ended before its first case."));
  if (!live) status_->setText(complete ? folder : tr("%1 (not run to its end)").arg(folder));
  if (!live && !run->warnings.empty()) report(qt(run->warnings.front()));
}

void MainWindow::setOps(std::vector<OpSpec> specs) {
  const QString chosen = op_->currentText();
  {
    const QSignalBlocker whileFilling(op_);
    specs_ = std::move(specs);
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
  sidebar_->params()->setOp(spec);
  run_->setEnabled(!workbench_.running());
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

void MainWindow::runChosenOp() {
  Request request;
  request.ops = {op_->currentText().toStdString()};
  if (sidebar_->input()) request.inputs = {sidebar_->input()};
  request.settings = sidebar_->params()->settings();
  request.keepFull = keepFull_->isChecked();
  request.device = device_->currentData().toString().toStdString();
  start(std::move(request));
}

void MainWindow::start(Request request) {
  problem_->hide();
  followsLiveRun_ = true;
  workbench_.start(std::move(request));
}

void MainWindow::showBusy() {
  const bool busy = workbench_.running() || workbench_.reading();
  run_->setEnabled(!workbench_.running() && !specs_.empty());
  stop_->setEnabled(busy);
  progress_->hide();
  if (!workbench_.reading()) sidebar_->describeInput();
  if (!workbench_.running() && page_->run() && page_->run()->cases.empty())
    page_->setRun(page_->run(), tr("This run ended before its first case."));
  if (!busy)
    status_->setText(page_->run() && status_->text().contains(qt(page_->run()->folder.string()))
                         ? status_->text()
                         : QString());
}

void MainWindow::report(const QString& problem) {
  problem_->setText(problem);
  problem_->show();
  status_->clear();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!localFiles(*event->mimeData()).empty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  if (const auto paths = localFiles(*event->mimeData()); !paths.empty()) open(paths);
}

}  // namespace ks::ui
