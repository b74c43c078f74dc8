#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include <set>
#include "app/cli/commands.h"
#include "app/cli/print_run.h"
#include "kernels/core/error.h"
#include "profiling/supervisor/supervisor.h"
#include "profiling/supervisor/worker_process.h"
#include "profiling/trace/readers.h"

namespace ks::cli {
namespace {

volatile std::sig_atomic_t interruption = 0;

// Whether one of the user's kernels was skipped in every case, so that the run shows nothing about it.
bool reportKernelsThatNeverRan(const Run& run) {
  std::set<std::pair<std::string, std::string>> seen;
  for (const Case& row : run.cases) {
    if (row.judgement.verdict != Verdict::Skipped) seen.emplace(row.op, row.variant);
  }
  bool any = false;
  for (const Case& row : run.cases) {
    if (!row.build || !seen.emplace(row.op, row.variant).second) continue;
    fmt::print(stderr, "kernelscope: your kernel '{}' never ran: {}\n", row.variant, row.judgement.reason);
    any = true;
  }
  return any;
}

}  // namespace

int run(Arguments arguments) {
  Request& request = arguments.request;
  if (!(request.timeoutSeconds > 0))
    throw InputError(fmt::format("--timeout must be above 0 seconds, not {}", request.timeoutSeconds));
  request.ncu = request.ncu || !request.ncuVariants.empty();
  for (const auto& text : arguments.sets) request.settings.push_back(parseSetting(text, false));
  for (const auto& text : arguments.sweeps) request.settings.push_back(parseSetting(text, true));
  request.inputs = loadInputs(arguments);
  for (const auto& input : request.inputs) {
    requireRunnable(*input);
    for (const auto& note : input->facts.notes) fmt::print(stderr, "{}: {}\n", input->name, note);
  }
  if (request.inputs.empty() && !request.isFromPython &&
      (request.ops.empty() || !(isOpFolder(request.ops[0]) || namesProblemFile(request.ops[0]))))
    fmt::print(stderr, "no --input: using the built-in street scene\n");

  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int number) { interruption = number; });
  std::signal(SIGXFSZ, SIG_IGN);  // so that a quota is reported as a failed write
  Observer observer;
  observer.stopRequested = [] { return interruption != 0; };
  observer.progress = [announced = std::string(),
                       remote = !request.placement.launcher.empty()](const RunProgress& progress) mutable {
    const auto& [step, subject, activity, done, total] = progress;
    if (step == RunProgress::Step::StartingWorker && !remote) return;
    const std::string line = step == RunProgress::Step::Running
                                 ? fmt::format("[{}/{}] {}", done + 1, total, subject)
                                 : fmt::format("{}: {}", subject, activity);
    if (std::exchange(announced, line) != line) fmt::print(stderr, "{}\n", line);
  };
  std::filesystem::path folder;
  observer.folderChanged = [&](const std::filesystem::path& changed) { folder = changed; };
  try {
    execute(request, observer);
  } catch (const ConnectionLost&) {
    if (!folder.empty()) (arguments.json ? printJson : printText)(Run::load(folder));
    throw;
  }
  if (!folder.empty()) {
    const Run run = Run::load(folder);
    (arguments.json ? printJson : printText)(run);
    const std::string traceProblem = run.manifest.traceProblem;
    if (!traceProblem.empty())
      fmt::print(
          stderr, "kernelscope: {}{}\n", traceProblem,
          recordingOf(run).empty() ? "\nThe run is whole, and its trace is made of its own ranges." : "");
    const std::string countersProblem = run.manifest.countersProblem;
    if (!countersProblem.empty()) fmt::print(stderr, "kernelscope: {}\n", countersProblem);
    if (interruption == 0) {
      if (std::ranges::any_of(run.cases, [](const Case& row) { return isFailure(row.judgement.verdict); }))
        return kKernelFailed;
      return reportKernelsThatNeverRan(run) || !traceProblem.empty() || !countersProblem.empty()
                 ? kMachineLacks
                 : kFine;
    }
  }
  fmt::print(stderr, "kernelscope: stopped\n");
  return 128 + interruption;
}

}  // namespace ks::cli
