// Runs a request through workers, into a run folder. The command line and the window share it.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "profiling/model/manifest.h"

namespace ks {

class WorkerPool;

struct RunProgress {
  enum class Step : std::uint8_t { StartingWorker, Building, Running, Tracing, Profiling };

  Step step;
  std::string subject, activity;  ///< for people
  int done = 0, total = 0;        ///< cases, while they are running
};

/// Called on the thread that runs the request.
struct Observer {
  /// The folder has been made, or a case in it is new or has changed.
  std::function<void(const std::filesystem::path& folder)> folderChanged = [](const auto&) {};
  std::function<void(const RunProgress& progress)> progress = [](const auto&) {};
  /// A GPU of this machine is about to be timed, or no longer is.
  std::function<void(bool timed)> localGpuTimed = [](bool) {};
  std::function<bool()> stopRequested = [] { return false; };
};

/// Starts a worker and asks what it can do. Throws MachineError if it cannot start. With a pool,
/// that worker becomes its spare.
Catalogue queryCatalogue(const Placement& placement = {}, const Observer& observer = {},
                         WorkerPool* pool = nullptr);

/// Returns the run's folder, which is blank if the run was stopped before it began. Nothing is written
/// until the whole request is known to be valid. A worker that dies or hangs costs one case. A lost
/// connection throws MachineError, and leaves the cases so far.
///
/// With a pool, the run is interactive: every row first gets a provisional verdict and time.
std::filesystem::path execute(const Request& given, const Observer& observer = {},
                              WorkerPool* pool = nullptr);

}  // namespace ks
