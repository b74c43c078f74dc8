#include "ui/window/main_window.h"

#include <QDockWidget>
#include <QDropEvent>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QScrollArea>

#include "ui/models/settings.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"
#include "ui/window/case_menu.h"
#include "ui/window/help_menu.h"
#include "ui/window/view_menu.h"

namespace ks::ui {
namespace {

std::vector<std::filesystem::path> localFiles(const QMimeData& data) {
  std::vector<std::filesystem::path> paths;
  for (const auto& url : data.urls()) {
    if (url.isLocalFile()) paths.push_back(toPath(url.toLocalFile()));
  }
  return paths;
}

QWidget* stacked(const QList<QWidget*>& widgets, QMargins margins) {
  auto* holder = new QWidget;
  auto* layout = new QVBoxLayout(holder);
  layout->setContentsMargins(margins);
  for (QWidget* widget : widgets) layout->addWidget(widget);
  return holder;
}

}  // namespace

MainWindow::MainWindow() {
  setAcceptDrops(true);
  resize(1440, 900);
  addToolBar(parts_.bar);
  setStatusBar(parts_.status);
  parts_.page->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Expanding);
  setCentralWidget(stacked({parts_.problem, parts_.page}, {2, 6, 6, 0}));
  auto* scrolling = new QScrollArea;
  scrolling->setWidget(parts_.params);
  scrolling->setWidgetResizable(true);
  scrolling->setFrameShape(QFrame::NoFrame);
  scrolling->setFocusPolicy(Qt::NoFocus);
  inputs_ = addDock("inputs", tr("Inputs"), stacked({parts_.inputs, parts_.kernels}, {6, 2, 2, 0}));
  runs_ = addDock("runs", tr("Runs"), stacked({parts_.runs, parts_.history}, {6, 2, 2, 0}));
  params_ = addDock("params", tr("Parameters"), scrolling);
  cases_ = addDock("cases", tr("Cases"), stacked({parts_.page->table()}, {2, 0, 6, 0}));
  // It comes and goes with a run, and its selection drives everything else.
  cases_->setFeatures(QDockWidget::DockWidgetMovable | QDockWidget::DockWidgetFloatable |
                      QDockWidget::DockWidgetVerticalTitleBar);
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  fitDocksToContents();
  resetLayout();
  addMenus();

  StartPage* start = parts_.page->start();
  for (QAction* action :
       QList{parts_.bar->sample()} + parts_.files->openActions() + QList{parts_.files->newKernel()})
    start->offer(action);
  start->setRecentFiles(&parts_.files->recent());
  connect(start, &StartPage::recentChosen, parts_.files, &FileMenu::openRecent, Qt::QueuedConnection);
  parts_.page->offer({parts_.bar->run(), parts_.bar->runAll(), parts_.bar->sweep()});
  connect(parts_.page, &RunPage::selectionChanged, this, &MainWindow::followPage);
}

QDockWidget* MainWindow::addDock(const QString& name, const QString& title, QWidget* content) {
  auto* dock = new QDockWidget(title, this);
  dock->setObjectName(name + "-dock");
  dock->setWidget(content);
  return dock;
}

void MainWindow::fitDocksToContents() {
  const auto inputs = [this] {
    return parts_.inputs->wantedHeight() + inputs_->widget()->height() - parts_.inputs->height();
  };
  const auto params = [this] { return parts_.params->heightForWidth(params_->width()); };
  const auto runs = [this] {
    return heightOfRows(*parts_.runs, 4) +
           (parts_.history->isHidden() ? 0 : parts_.history->sizeHint().height());
  };
  fitter_ = new DockFitter(this, {{inputs_, inputs}, {params_, params}, {runs_, runs}},
                           {inputs_->widget(), parts_.inputs, parts_.params, runs_->widget()});
}

void MainWindow::addMenus() {
  parts_.files->addExports(parts_.exports->actions());
  auto* cases = new CaseMenu(parts_.page, this);
  auto* view = new ViewMenu(this, parts_.page->tabs());
  for (QMenu* menu : QList<QMenu*>{parts_.files, parts_.bar->menu(), cases, view, new HelpMenu(this)})
    menuBar()->addMenu(menu);
  connect(cases, &CaseMenu::said, parts_.status, &StatusLine::say);
  connect(view, &ViewMenu::said, parts_.status, &StatusLine::say);
  connect(view, &ViewMenu::resetWanted, this, &MainWindow::resetLayout);
  connect(view, &ViewMenu::docksToggled, this, &MainWindow::toggleDocks);
  setContextMenuPolicy(Qt::NoContextMenu);
}

void MainWindow::resetLayout() {
  hiddenLayout_.clear();
  showsTrace_ = docksReturn_ = false;
  for (QDockWidget* dock : {inputs_, params_, runs_, cases_}) {
    dock->setFloating(false);
    addDockWidget(dock == cases_ ? Qt::BottomDockWidgetArea : Qt::LeftDockWidgetArea, dock);
    dock->show();
  }
  const int line = fontMetrics().height() + 7;
  resizeDocks({inputs_}, {40 * fontMetrics().averageCharWidth()}, Qt::Horizontal);
  fitter_->fitAgain();
  resizeDocks({cases_}, {std::max(height() / 5 / line, 6) * line + 4}, Qt::Vertical);
  followPage();
}

void MainWindow::restoreLayout() {
  if (!restoreGeometry(remembered().value("geometry").toByteArray())) {
    const QSize fitting = size().boundedTo(screen()->availableSize());
    if (fitting != size()) setWindowState(Qt::WindowMaximized);
    resize(fitting);
  }
  if (!restoreState(remembered().value("layout").toByteArray())) resetLayout();
  followPage();
}

void MainWindow::toggleDocks() {
  if (hiddenLayout_.isEmpty()) {
    hiddenLayout_ = saveState();
    for (QDockWidget* dock : {inputs_, runs_, params_}) dock->hide();
  } else {
    restoreState(std::exchange(hiddenLayout_, {}));
  }
  followPage();
}

void MainWindow::followPage() {
  const RunPage& page = *parts_.page;
  // A trace has nothing to do with inputs, ops and runs, and takes the whole window.
  if (const bool showsTrace = !page.tracePath().empty();
      std::exchange(showsTrace_, showsTrace) != showsTrace) {
    const bool returns = std::exchange(docksReturn_, showsTrace && hiddenLayout_.isEmpty());
    if (docksReturn_ || (returns && !hiddenLayout_.isEmpty())) toggleDocks();
  }
  parts_.bar->showOnlyForTrace(showsTrace_);
  cases_->setVisible(page.selected() != nullptr && hiddenLayout_.isEmpty());
  const QString shown = qt((page.run() ? page.run()->folder : page.tracePath()).filename().string());
  setWindowTitle(shown.isEmpty() ? "KernelScope" : shown + " – KernelScope");
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!localFiles(*event->mimeData()).empty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  if (const auto paths = localFiles(*event->mimeData()); !paths.empty()) flow_.open(paths);
}

void MainWindow::closeEvent(QCloseEvent* /*event*/) {
  flow_.stop();
  remembered().setValue("geometry", saveGeometry());
  remembered().setValue("layout", hiddenLayout_.isEmpty() ? saveState() : hiddenLayout_);
}

}  // namespace ks::ui
