#include "profiling/worker/ncu_recorder.h"

#include <set>

#include "profiling/base/files.h"
#include "profiling/base/scratch_folder.h"
#include "profiling/counters/ncu.h"
#include "profiling/counters/ncu_report.h"
#include "profiling/counters/sass.h"
#include "profiling/trace/nsys.h"
#include "profiling/worker/recorder.h"
#include "profiling/worker/user_code/sent_files.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

// A built-in kernel's source is installed with the programs, since the tree that they were built in may be
// gone.
fs::path findSource(const std::string& path) {
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) return path;
  const auto folder = path.rfind("/kernels/");
  if (folder == std::string::npos) return {};
  const fs::path installed = installPrefix() / "share/kernelscope" / path.substr(folder + 1);
  return fs::is_regular_file(installed, ignored) ? installed : fs::path();
}

}  // namespace

Message profileAnotherWorker(int in, int out, int launches) {
  const fs::path ncu = findNcu();
  if (ncu.empty()) return {message::Recording{.problem = howToGetNcu(), .isLasting = true}};
  const ScratchFolder scratch(fs::temp_directory_path());
  const fs::path report = scratch.path / message::Recording::kNcuReport;
  const std::string log =
      runAnotherWorker(profilingCommand(ncu, report, launches), trimmedEnvironment(), in, out, scratch.path);
  if (!fs::exists(report))
    return {message::Recording{.problem = whyNoCounters(ncu, log),
                               .isLasting = log.find("ERR_NVGPUCTRPERM") != std::string::npos}};
  try {
    KernelProfile profile = readNcuReport(report).profile;
    resolveSources(profile.listing);
    return {message::Recording{.profile = std::move(profile)},
            {{message::Recording::kNcuReport, bytesOfFile(report)}}};
  } catch (const InputError&) {
    return {message::Recording{.problem = whyNoCounters(ncu, log)}};
  }
}

void resolveSources(Listing& listing) {
  std::set<std::string> files;
  for (auto& kernel : listing.kernels) {
    for (Instruction& instruction : kernel) {
      files.insert(instruction.source.file);
      instruction.source.file = withPathsOnSupervisor(instruction.source.file);
    }
  }
  const auto imported = std::exchange(listing.sources, {});
  for (const std::string& file : files) {
    if (imported.contains(file)) {
      listing.sources[withPathsOnSupervisor(file)] = imported.at(file);
    } else if (const fs::path found = findSource(file); !found.empty() && !sass::isSystemHeader(file)) {
      listing.sources[withPathsOnSupervisor(file)] = readFile(found);
    }
  }
}

}  // namespace ks
