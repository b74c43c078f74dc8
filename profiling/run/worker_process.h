#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>

#include "kernels/api/verdict.h"
#include "profiling/run/descriptor.h"
#include "profiling/run/protocol.h"

namespace ks {

/// The worker died or fell silent, and is gone.
class WorkerLost : public std::runtime_error {
 public:
  WorkerLost(Verdict how, const std::string& reason) : std::runtime_error(reason), verdict(how) {}
  Verdict verdict;
};

/// The user asked to stop.
class Stopped : public std::exception {};

using StopCheck = std::function<bool()>;

/// A program in the same folder as the running one.
std::filesystem::path siblingProgram(const std::string& name);

/// A child `kernelscope-worker` (or $KERNELSCOPE_WORKER), on a socket of its own. What it prints goes to a
/// log, never to our own output. Destroying this ends the child and anything that the child started.
class WorkerProcess {
 public:
  /// `stopRequested` is polled while waiting; once it is true, `send` and `receive` throw Stopped.
  explicit WorkerProcess(StopCheck stopRequested);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  /// Both throw WorkerLost if the worker exits, or is silent for `patienceSeconds`.
  void send(const Message& message, double patienceSeconds);
  Message receive(double patienceSeconds);

  /// Lets the worker end by itself, so that a profiler round it can write its results.
  void close();
  /// The end of what the worker has printed since the last call.
  std::string takeLog();

 private:
  void await(short events, double patienceSeconds);
  void drainLog();
  int reap(double graceSeconds);
  [[noreturn]] void reportExit();

  StopCheck stopRequested_;
  pid_t pid_ = -1;
  Descriptor socket_;
  Descriptor logPipe_;
  Decoder decoder_;
  std::string log_;
};

}  // namespace ks
