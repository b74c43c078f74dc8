#include "ui/window/flow.h"

#include "profiling/analysis/answer.h"
#include "profiling/analysis/sweep.h"
#include "profiling/base/version.h"
#include "profiling/io/port_names.h"
#include "profiling/user_code/starter.h"
#include "ui/models/text.h"
#include "ui/widgets/scene_widget.h"
#include "ui/window/choice_dialog.h"

namespace ks::ui {

Flow::Flow(const Parts& parts) : parts_(parts) {
  connectRuns();
  connectParts();
  connectWorkbench();
  connect(&choice_, &OpChoice::changed, this, [this](bool inputToo) {
    if (inputToo && parts_.page->showsInput()) previewInput();
  });
  connect(&runner_, &Runner::failed, this, &Flow::report);
  connect(&runner_, &Runner::started, this, [this] {
    parts_.problem->hide();
    parts_.page->showWaiting(tr("Starting the worker…"));
    followsLiveRun_ = true;
  });
  showBusy();
}

void Flow::connectRuns() {
  RunList* runs = parts_.runs;
  connect(runs, &RunList::baselineChosen, this, [this](const QString& folder) {
    parts_.page->setBaseline(nullptr);
    parts_.history->setBaseline(folder);
    workbench_.loadBaseline(toPath(folder));
  });
  connect(runs, &RunList::runChosen, this, [this](const QString& folder) {
    parts_.problem->hide();
    workbench_.open({{toPath(folder), true, {}}});
  });
  connect(runs, &RunList::gone, this,
          [this](const QString& folder) { report(tr("The run %1 has been moved or deleted.").arg(folder)); });
  connect(&runs->catalogue(), &RunCatalogue::failed, this, &Flow::report);
  connect(&parts_.kernels->code(), &UserCode::saved, runs,
          [runs](const UserCode::Item& item) { runs->setKernel(qt(item.name)); });
  connect(runs, &RunList::marked, parts_.history, &HistoryPanel::present);
  connect(parts_.history, &HistoryPanel::stepChosen, runs, &RunList::open);
  connect(parts_.history, &HistoryPanel::baselineWanted, runs, &RunList::chooseBaseline);
  connect(parts_.history, &HistoryPanel::nameWanted, runs, &RunList::askForName);
  connect(&workbench_, &Workbench::runningChanged, this, [this] {
    if (workbench_.running()) return;
    Saver::Paths inUse = openFiles();
    inUse.push_back(toPath(parts_.runs->baseline()));
    parts_.runs->catalogue().prune(inUse);
  });
}

Saver::Paths Flow::openFiles() const {
  Saver::Paths sources = parts_.inputs->files();
  sources.push_back(parts_.page->tracePath());
  for (const auto& run : {parts_.page->run(), parts_.page->baseline()}) {
    if (run) sources.push_back(run->folder);
  }
  return sources;
}

void Flow::connectParts() {
  connect(parts_.inputs, &InputList::inputChosen, this, &Flow::followInput);
  connect(parts_.inputs, &InputList::closeWanted, this, &Flow::close);
  connect(parts_.inputs, &InputList::rereadWanted, this,
          [this](const OpenTarget& item) { openItems({item}); });
  connect(parts_.files, &FileMenu::pathsChosen, this, &Flow::open);
  connect(parts_.files, &FileMenu::itemsChosen, this, &Flow::openItems);
  connect(parts_.files, &FileMenu::closeWanted, this, &Flow::close);
  connect(parts_.files, &FileMenu::failed, this, &Flow::report);
  connect(parts_.files, &FileMenu::newKernelChosen, this, [this](const std::filesystem::path& file) {
    try {
      Request request;
      request.ops = {choice_.op() != nullptr ? choice_.op()->name : splitAsShell(kSampleOpNames).at(0)};
      parts_.kernels->code().addTo(request);  // a user's op is named by its path
      writeStarter(request.ops[0], file);
      open({file});
    } catch (const std::exception& error) {
      report(QString::fromUtf8(error.what()));
    }
  });
  connect(parts_.bar->closeTrace(), &QAction::triggered, this, &Flow::close);
  connect(parts_.bar->stop(), &QAction::triggered, this, &Flow::stop);
  connect(parts_.bar->device(), &DeviceBox::remoteWanted, this, [this](const Placement& placement) {
    parts_.problem->hide();
    workbench_.findOps(placement);
    parts_.status->say(tr("Connecting through %1…").arg(qt(placement.launcher)));
  });
  connect(parts_.page, &RunPage::caseSelected, this, &Flow::followCase);
  connect(parts_.page->loneTrace(), &TraceView::loadingChanged, this, &Flow::showBusy);

  parts_.saver.protect([this] { return openFiles(); });
  const Job* saving = &parts_.saver.job();
  // Queued, so that it comes after the status is cleared.
  connect(
      &parts_.saver, &Saver::saved, this,
      [this](const QString& file) { parts_.status->say(tr("Exported %1").arg(file)); }, Qt::QueuedConnection);
  connect(saving, &Job::failed, this, &Flow::report);
  connect(saving, &Job::progressed, parts_.status, &StatusLine::showPercent);
  connect(saving, &Job::runningChanged, this, [this, saving] {
    showBusy();
    if (!saving->running()) return;
    parts_.problem->hide();
    parts_.status->say(tr("Exporting…"));
    parts_.status->showPercent(0);
  });
}

void Flow::connectWorkbench() {
  connect(&workbench_, &Workbench::opsFound, this,
          [this](const Catalogue& catalogue, const Placement& placement) {
            parts_.bar->device()->addDevices(catalogue, placement);
            choice_.setBuiltIn(catalogue.specs);
            if (parts_.page->showsInput() && !workbench_.running()) parts_.page->setMessage(invitation());
          });
  connect(&workbench_, &Workbench::savedRunsFound, this, [this](const QStringList& folders) {
    if (std::exchange(welcomes_, false) && folders.empty()) runner_.runSample();
  });
  connect(&workbench_, &Workbench::localGpuTimed, this, &SceneWidget::setPaused);
  connect(&workbench_, &Workbench::inputLoaded, this,
          [this](const std::shared_ptr<const Input>& input, const OpenTarget& from) {
            parts_.files->recent().add(from, input->kind == kPair);
            parts_.inputs->addInput(input, from, /*selects=*/true);
            followInput();
          });
  connect(&workbench_, &Workbench::inputRecovered, this,
          [this](const std::shared_ptr<const Input>& input, const OpenTarget& from) {
            parts_.inputs->addInput(input, from, /*selects=*/false);
            if (const Case* row = parts_.page->selected())
              parts_.inputs->selectInputWith(inputOf(*parts_.page->run(), *row));
          });
  connect(&workbench_, &Workbench::runLoaded, this, &Flow::takeRun);
  connect(&workbench_, &Workbench::baselineLoaded, parts_.page, &RunPage::setBaseline);
  connect(&workbench_, &Workbench::loneImage, parts_.files, &FileMenu::askForPair);
  connect(&workbench_, &Workbench::inputAmbiguous, this,
          [this](const OpenTarget& item, const AmbiguousInput& question) { ask(item, question, false); });
  connect(&workbench_, &Workbench::portsAmbiguous, this,
          [this](const AmbiguousInput& question) { ask(parts_.inputs->target(), question, true); });
  connect(&workbench_, &Workbench::runningChanged, this, &Flow::showBusy);
  connect(&workbench_, &Workbench::readingChanged, this, &Flow::showBusy);
  connect(&workbench_, &Workbench::readingProgress, parts_.status, &StatusLine::showPercent);
  connect(&workbench_, &Workbench::progress, this, [this](int done, int total, const QString& activity) {
    parts_.status->say(activity);
    parts_.status->showCases(done, total);
  });
  connect(&workbench_, &Workbench::failed, this, &Flow::report);
}

void Flow::begin(const std::vector<std::filesystem::path>& paths, const InputOptions& options) {
  welcomes_ = paths.empty() && parts_.files->recent().rowCount() == 0;
  workbench_.findOps();
  workbench_.findSavedRuns();
  parts_.runs->catalogue().findSaved();
  open(paths, options);
}

void Flow::open(const std::vector<std::filesystem::path>& paths, const InputOptions& options) {
  try {
    openItems(classifyPaths(paths, options));
  } catch (const std::exception& error) {
    report(QString::fromUtf8(error.what()));
  }
}

void Flow::openItems(std::vector<OpenTarget> items) {
  parts_.problem->hide();
  std::optional<UserCode::Item> code;
  for (const auto& item : items) {
    if (item.isCode) code = parts_.kernels->code().add(item.path);
    if (item.isTrace) showTrace(item.path);
    if (item.isCode || item.isTrace || item.isRun) parts_.files->recent().add(item);
  }
  std::erase_if(items, [](const OpenTarget& item) { return item.isCode || item.isTrace; });
  if (!items.empty()) {
    const QString first =
        items.front().path.empty() ? parts_.inputs->inputName() : qt(items.front().path.string());
    workbench_.open(std::move(items));
    parts_.status->say(tr("Reading %1…").arg(first));
    parts_.status->showPercent(0);
  }
  if (!code) return;
  parts_.runs->setKernel(qt(code->name));
  runner_.runUserKernel(*code);
}

void Flow::ask(const OpenTarget& item, const AmbiguousInput& question, bool thenRuns) {
  auto* dialog = new ChoiceDialog(item, question, parts_.page->window());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  const std::string op = thenRuns ? choice_.op()->name : "";
  connect(dialog, &QDialog::accepted, this, [this, dialog, op] {
    openItems({dialog->chosen()});
    if (!op.empty()) runner_.runOnceRead(op);
  });
  dialog->open();
}

void Flow::takeRun(const std::shared_ptr<const Run>& run, bool live) {
  const bool isShown = parts_.page->run() && parts_.page->run()->folder == run->folder;
  if (!live) followsLiveRun_ = false;
  if (live && !followsLiveRun_ && !isShown) return parts_.runs->catalogue().add(*run);
  if (!live) runner_.cancelRerun();
  if (!isShown) recoverSettings(*run, live);
  showRun(run);
  if (!live) recoverInputs(*run);
}

void Flow::recoverSettings(const Run& run, bool live) {
  for (const OpSpec& spec : run.manifest.specs) {
    // What is being typed for the op that runs is newer than the run.
    if (!live || choice_.op() == nullptr || spec.name != choice_.op()->name)
      parts_.params->setSettings(spec.name, run.manifest.request.settings);
  }
}

void Flow::recoverInputs(const Run& run) {
  std::vector<OpenTarget> items;
  try {
    for (const auto& location : run.manifest.request.inputLocations)
      std::ranges::copy(targetsAt(location), std::back_inserter(items));
  } catch (const std::exception&) {
    return;  // files that no longer make an input cost only this convenience
  }
  std::erase_if(items, [&](const OpenTarget& item) {
    std::error_code none;
    const bool isHere =
        std::filesystem::is_regular_file(item.path, none) || std::filesystem::is_directory(item.path, none);
    return item.isRun || item.isCode || item.isTrace || !isHere || parts_.inputs->has(item);
  });
  if (!items.empty()) workbench_.recover(std::move(items));
}

void Flow::showRun(const std::shared_ptr<const Run>& run) {
  const QString folder = qt(run->folder.string());
  const bool imported = run->manifest.isImported();
  parts_.runs->catalogue().add(*run);
  parts_.runs->mark(folder);
  parts_.page->preferKernel(parts_.runs->kernel().toStdString());
  // Until this machine's worker has answered, the run says what there is.
  if (choice_.op() == nullptr && !imported) choice_.setBuiltIn(run->manifest.specs);
  const bool live = workbench_.running() && followsLiveRun_ && run->manifest.status == RunStatus::Unfinished;
  parts_.page->setRun(run, live ? tr("Running the reference…") : tr("This run ended before its first case."));
  if (imported)
    parts_.page->tabs()->setCurrentIndex(run->manifest.origin == Origin::NsightCompute ? RunPage::kCounters
                                                                                       : RunPage::kTiming);
  if (live) return;
  parts_.status->say(run->manifest.status == RunStatus::Complete ? folder
                                                                 : tr("%1 (not run to its end)").arg(folder));
  if (!run->warnings.empty()) report(qt(run->warnings.front()));
}

void Flow::showTrace(const std::filesystem::path& file) {
  followsLiveRun_ = false;
  parts_.runs->mark({});
  parts_.inputs->selectInputWith({});
  parts_.page->showTrace(std::filesystem::absolute(file));
  parts_.status->say(qt(parts_.page->tracePath().string()));
}

void Flow::followCase() {
  const Case& row = *parts_.page->selected();
  parts_.inputs->selectInputWith(inputOf(*parts_.page->run(), row));
  if (!choice_.chooseOpOf(*parts_.page->run(), row)) return;
  const auto& input = parts_.inputs->input();
  Params resolved = row.params;
  for (const auto& given : givenIn(*parts_.page->run(), row)) resolved.erase(given.first);
  parts_.params->showResolved(resolved, input && hasPortsOf(*input, *choice_.op()) &&
                                            parts_.inputs->isSelected(inputOf(*parts_.page->run(), row)));
}

void Flow::followInput() {
  choice_.suitInput();
  followsLiveRun_ = false;
  runner_.cancelRerun();
  parts_.runs->mark({});
  parts_.status->say({});
  previewInput();
}

QString Flow::invitation() const {
  const bool unsuited = choice_.op() != nullptr && choice_.fittingOps().empty();
  return (unsuited
              ? tr("The arrays of %1 are not named after any op's ports. `kernelscope list` names those.")
              : tr("%1 is ready. Run an op to check and time its kernels on it."))
      .arg(parts_.inputs->inputName());
}

void Flow::previewInput() {
  parts_.inputs->selectInputWith({});
  parts_.params->showResolved({});
  parts_.page->showInput(invitation(), parts_.inputs->kind(), parts_.inputs->input());
}

void Flow::close() {
  if (followsLiveRun_) stop();
  followsLiveRun_ = false;
  if (parts_.page->tracePath().empty()) parts_.inputs->closeInput();
  parts_.inputs->selectInputWith({});
  choice_.suitInput();
  parts_.runs->mark({});
  parts_.problem->hide();
  parts_.status->say({});
  parts_.params->showResolved({});
  parts_.page->showStart();
}

void Flow::stop() {
  runner_.cancel();
  workbench_.stop();
  parts_.saver.job().cancel();
  parts_.page->loneTrace()->cancel();
}

void Flow::showBusy() {
  RunPage& page = *parts_.page;
  const bool busy = workbench_.running() || workbench_.reading() || parts_.saver.job().running() ||
                    page.loneTrace()->loading();
  parts_.bar->stop()->setEnabled(busy);
  if (!busy) parts_.status->hideProgress();
  if (!workbench_.reading()) parts_.inputs->describeInput();
  if (!workbench_.running() && page.run() && page.run()->cases.empty())
    page.setRun(page.run(), tr("This run ended before its first case."));
  // The run was refused or stopped before it had a folder.
  if (!workbench_.running() && page.isWaiting()) previewInput();
  const QString shown = qt((page.run() ? page.run()->folder : page.tracePath()).string());
  if (!busy && (shown.isEmpty() || !parts_.status->said().contains(shown))) parts_.status->say({});
}

void Flow::report(const QString& problem) {
  parts_.problem->report(problem);
  parts_.status->say({});
}

}  // namespace ks::ui
