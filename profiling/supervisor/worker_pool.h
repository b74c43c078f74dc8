#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "profiling/supervisor/worker_process.h"

namespace ks {

/// A worker, with what it has been told.
struct Worker {
  std::unique_ptr<WorkerProcess> process;
  Placement placement;
  std::optional<Catalogue> catalogue{};  ///< none until it has been received
  /// A hash of the user's code that it cannot unload; none if it has never been used.
  std::optional<std::string> fixedCode{};
  std::map<std::string, std::shared_ptr<const Arrays>> inputs{};  ///< by kind
};

/// The workers that the window keeps between runs: the last one, with its inputs and the reference's answer,
/// and a spare that has not touched the GPU. A worker that has seen a failure never gets here. It is
/// thread-safe.
class WorkerPool {
 public:
  /// The last worker if it has the same fixed code, or else the spare; or none. With no code given, only the
  /// spare.
  std::unique_ptr<Worker> take(const Placement& placement, const std::optional<std::string>& fixedCode);
  /// An idle worker, in the place of the last one, or of the spare if it has never been used.
  void put(std::unique_ptr<Worker> worker);
  /// Does nothing if there is one for this placement.
  void startSpare(const Placement& placement);
  /// Returns once no spare is starting on this machine, which would disturb a timing. Throws Stopped.
  void awaitSpare(const StopCheck& stopRequested);
  /// The next run then gets the spare.
  void dropLast();
  /// Ends the last worker, and so its CUDA context, and a spare that may hold a remote machine.
  void retire();

 private:
  std::mutex mutex_;
  std::unique_ptr<Worker> last_, spare_;
};

}  // namespace ks
