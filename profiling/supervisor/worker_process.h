#pragma once

#include <functional>
#include <stdexcept>

#include "kernels/core/error.h"
#include "kernels/core/verdict.h"
#include "profiling/base/descriptor.h"
#include "profiling/base/process.h"
#include "profiling/model/protocol.h"
#include "profiling/model/request.h"

namespace ks {

/// The worker died or fell silent, and is gone.
class WorkerLost : public std::runtime_error {
 public:
  WorkerLost(Verdict how, const std::string& reason) : std::runtime_error(reason), verdict(how) {}
  Verdict verdict;
};

/// The remote command ended or fell silent, with no word that the worker had. That is no kernel's fault.
class ConnectionLost : public MachineError {
 public:
  using MachineError::MachineError;
};

/// The user asked to stop.
class Stopped : public std::exception {};

using StopCheck = std::function<bool()>;

/// A child `kernelscope-worker`, on a socket of its own; or a remote command, with the worker on its standard
/// input and output; or the Python program that started us. What a child prints goes to a log, never to our
/// own output. Destroying this ends the child and anything that the child started.
class WorkerProcess {
 public:
  /// `stopRequested` is polled while waiting; once it is true, `send` and `receive` throw Stopped.
  WorkerProcess(const Placement& placement, StopCheck stopRequested);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  /// Both throw WorkerLost or ConnectionLost if the child exits, or is silent for `patienceSeconds`.
  /// `receive` throws MachineError if the remote command has started more than one task.
  void send(const Message& message, double patienceSeconds);
  Message receive(double patienceSeconds);

  void setStopCheck(StopCheck stopRequested) { stopRequested_ = std::move(stopRequested); }
  /// Whether it has exited, or its stream has closed.
  bool hasEnded() const;
  /// Whether it has said something that has not been received, or has ended. It waits that long for it.
  bool hasSpoken(int waitMs) const;

  /// Lets the worker end by itself, so that a profiler round it can write its results.
  void close();
  /// The end of what the worker has printed since the last call.
  std::string takeLog();

 private:
  void write(std::string_view bytes, double patienceSeconds);
  void await(short events, double patienceSeconds);
  void countTasks(std::string_view received);
  void drainLog();
  int reap(double graceSeconds);
  [[noreturn]] void reportExit();

  std::string launcher_;
  StopCheck stopRequested_;
  pid_t pid_ = -1;
  Descriptor socket_;
  Descriptor logPipe_;
  Decoder decoder_;
  /// The line that each of the remote command's tasks begins its output with, and the bytes still to search
  /// for it.
  std::string greeting_, unsearched_;
  int tasks_ = 0;
  std::string log_;
};

}  // namespace ks
