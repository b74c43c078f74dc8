#include "ui/window/runner.h"

#include "profiling/analysis/answer.h"
#include "profiling/base/version.h"
#include "ui/models/text.h"

namespace ks::ui {
namespace {

constexpr int kTypingPauseMs = 250;

double millisecondsOf(const Run& run, const std::string& op) {
  double first = INFINITY;
  double last = 0;
  for (const Case& row : run.cases) {
    if (row.op != op) continue;
    first = std::min(first, row.startMs);
    for (const Range& range : row.ranges) last = std::max(last, row.startMs + range.endMs);
  }
  return last - first;
}

}  // namespace

Runner::Runner(const Parts& parts, OpChoice& choice, Workbench& workbench)
    : parts_(parts), choice_(choice), workbench_(workbench) {
  const RunBar& bar = *parts.bar;
  connect(bar.run(), &QAction::triggered, this, [this] { runChosenOp(); });
  connect(bar.record(), &QAction::triggered, this, [this] {
    parts_.page->tabs()->setCurrentIndex(RunPage::kTrace);
    runChosenOp([](Request& request) { request.nsys = true; });
  });
  connect(bar.profile(), &QAction::triggered, this, &Runner::profileSelected);
  connect(bar.sample(), &QAction::triggered, this, &Runner::runSample);
  connect(bar.runAll(), &QAction::triggered, this,
          [this] { run([this] { return choice_.request(choice_.fittingOps()); }); });
  connect(bar.sweep(), &QAction::triggered, this, [this] {
    choice_.typeSizes();
    parts_.page->tabs()->setCurrentIndex(RunPage::kTiming);
    runChosenOp();
  });
  typing_.setSingleShot(true);
  typing_.setInterval(kTypingPauseMs);
  connect(parts.params, &ParamForm::edited, &typing_, qOverload<>(&QTimer::start));
  connect(parts.params, &ParamForm::accepted, bar.run(), &QAction::trigger);
  connect(&typing_, &QTimer::timeout, this, &Runner::followEdit);
  for (const auto signal : {&Workbench::readingChanged, &Workbench::runningChanged}) {
    connect(&workbench, signal, this, &Runner::enableActions);
    connect(&workbench, signal, this, &Runner::runIfDue);
  }
  connect(&choice, &OpChoice::changed, this, &Runner::enableActions);
  connect(parts.page, &RunPage::selectionChanged, this, &Runner::enableActions);
  connectUserCode();
  enableActions();
}

void Runner::connectUserCode() {
  const UserCode* code = &parts_.kernels->code();
  connect(code, &UserCode::unreadable, this, &Runner::failed);
  connect(code, &UserCode::saved, this, [this](const UserCode::Item& item) {
    parts_.page->answer()->setOutdated(
        tr("%1 has changed since this run.").arg(qt(item.name).section('/', -1)));
    parts_.runs->suggestBaseline(lastBuild_);
    runUserKernel(item, /*isAutomatic=*/true);
  });
  connect(&workbench_, &Workbench::runLoaded, this, [this](const std::shared_ptr<const Run>& run, bool live) {
    for (const Case& row : run->cases) {
      const bool timed = row.headline() != nullptr && !row.isProvisional;
      if (!live || !row.build || (lastBuildTimed_ && !timed)) continue;
      lastBuild_ = qt(run->folder.string());
      lastBuildTimed_ = timed;
    }
  });
}

void Runner::enableActions() {
  const bool isFree = !workbench_.running();
  const bool canRun = isFree && choice_.op() != nullptr;
  const RunBar& bar = *parts_.bar;
  for (QAction* action : {bar.run(), bar.record(), bar.profile()}) action->setEnabled(canRun);
  bar.runAll()->setEnabled(canRun && !choice_.fittingOps().empty());
  bar.sweep()->setEnabled(canRun && choice_.canSweepSize());
  bar.sample()->setEnabled(isFree);
}

void Runner::cancel() {
  due_ = nullptr;
  typing_.stop();
}

void Runner::whenFree(std::function<void()> action) {
  typing_.stop();
  due_ = std::move(action);
  runIfDue();
}

void Runner::runIfDue() {
  if (due_ && !workbench_.running() && !workbench_.reading() && !workbench_.findingOps())
    std::exchange(due_, nullptr)();
}

// A file that has changed is read again first. If that fails, nothing runs.
void Runner::run(const std::function<Request()>& request) {
  rerunning_ = false;
  whenFree([this, request] {
    const auto outdated = parts_.inputs->outdated();
    if (!outdated) return start(request());
    workbench_.open({*outdated});
    whenFree([this, request] {
      if (!parts_.inputs->outdated()) start(request());
    });
  });
}

void Runner::runChosenOp(const std::function<void(Request&)>& extend) {
  if (const QString why = choice_.whyClosed(); !why.isEmpty()) return emit failed(why);
  run([this, extend] {
    Request request = choice_.request({choice_.op()->name});
    extend(request);
    return request;
  });
}

// The user's kernels are profiled without being named.
void Runner::profileSelected() {
  const Case* row = parts_.page->selected();
  std::vector<std::string> variants;
  if (row != nullptr && row->op == choice_.op()->name && row->device.isGpu() && !row->build)
    variants = {row->variant};
  QTabWidget* tabs = parts_.page->tabs();
  if (tabs->currentIndex() != RunPage::kSource) tabs->setCurrentIndex(RunPage::kCounters);
  runChosenOp([variants](Request& request) {
    request.ncu = true;
    request.ncuVariants = variants;
  });
}

void Runner::runSample() {
  rerunning_ = false;
  Request sample = parts_.bar->request();
  sample.ops = splitAsShell(kSampleOpNames);
  parts_.page->tabs()->setCurrentIndex(RunPage::kResult);
  parts_.page->showInput({}, kCloud, nullptr);
  start(sample);
}

void Runner::runUserKernel(const UserCode::Item& item, bool isAutomatic) {
  workbench_.stopRun();
  whenFree([this, item, isAutomatic] {
    if (choice_.op() == nullptr) return;
    if (item.isSolution && item.ops.empty()) {
      emit failed(
          tr("%1 is a solution, since it defines ModelNew. Open its problem file too.").arg(qt(item.name)));
      return;
    }
    if (item.isFor(choice_.op()->name) || choice_.choose(item.ops[0]))
      return runChosenOp([this, isAutomatic](Request& request) {
        request.ncu = isProfiling_;
        request.isAutomatic = isAutomatic;
      });
    emit failed(tr("%1 is a kernel for %2. There is no such op; if it is yours, open its folder.")
                    .arg(qt(item.name), qt(item.ops[0])));
  });
}

void Runner::runOnceRead(const std::string& op) {
  whenFree([this, op] {
    if (choice_.choose(op)) runChosenOp();
  });
}

void Runner::start(Request request) {
  isProfiling_ = request.ncu;
  workbench_.start(std::move(request));
  emit started();
}

void Runner::followEdit() {
  const bool isRerunning = rerunning_ && workbench_.running();
  const Case* row = parts_.page->selected();
  if (!isRerunning) {
    if (row == nullptr || row->op != choice_.op()->name) return;
    const Run& run = *parts_.page->run();
    const bool holds = parts_.params->agreesWith(run.manifest.request.settings);
    parts_.page->answer()->setOutdated(holds ? QString()
                                             : tr("the parameters have changed. Press Run (Ctrl+R)."));
    if (holds || workbench_.running() || run.manifest.status != RunStatus::Complete ||
        !parts_.inputs->isSelected(inputOf(run, *row)) || millisecondsOf(run, row->op) > kShortRunMs)
      return;
  }
  if (!parts_.bar->reruns() || !choice_.whyClosed().isEmpty() || !parts_.params->isValid()) return;
  parts_.page->answer()->setOutdated(tr("the parameters have changed, so it runs again…"));
  workbench_.stopRun();
  runChosenOp([](Request& request) { request.isAutomatic = true; });
  rerunning_ = true;
}

}  // namespace ks::ui
