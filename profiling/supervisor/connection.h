#pragma once

#include <map>
#include <memory>

#include "profiling/supervisor/worker_pool.h"

namespace ks {

/// The supervisor's way to a worker. It starts one when there is none, and tells it what the last one was
/// told.
class Connection {
 public:
  using PhaseListener = std::function<void(const Phase& phase)>;

  /// With a pool, it takes its workers from there, and leaves the last one there if that is idle and sound.
  /// `fixedCode` is as in Worker.
  Connection(Placement placement, double timeoutSeconds, StopCheck stopRequested, WorkerPool* pool = nullptr,
             std::optional<std::string> fixedCode = {})
      : placement_(std::move(placement)),
        timeoutSeconds_(timeoutSeconds),
        stopRequested_(std::move(stopRequested)),
        pool_(placement_.sanitize ? nullptr : pool),
        fixedCode_(std::move(fixedCode)) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  /// Throws MachineError if no worker starts, or it is of another version.
  Catalogue start();
  /// Starts a fresh worker under the tool, and calls `questions` for it. Returns the Recording, also
  /// if that worker dies. Throws MachineError if nothing could be recorded.
  Message record(const message::Record& tool, const std::function<void()>& questions);
  /// Waits for the answer through the heartbeats. An Error is thrown as InputError or MachineError.
  Message ask(const Message& question, const PhaseListener& onPhase = {});
  /// For the next question. It is not sent again if this worker has it. Throws InputError if there is not
  /// enough memory for its copies.
  void provide(const std::string& kind, const std::shared_ptr<const Arrays>& input);
  /// Every later worker is asked this first.
  void remember(Message question) { setupMessages_.push_back(std::move(question)); }

  /// Where the worker last said it was, during the last question.
  const Phase& phase() const { return phase_; }
  std::string takeLog() { return worker_ ? worker_->process->takeLog() : ""; }
  /// Ends the worker at once.
  void drop() { worker_.reset(); }
  void close();
  bool hasPool() const { return pool_ != nullptr; }
  /// As WorkerPool's.
  void awaitSpare() const {
    if (hasPool()) pool_->awaitSpare(stopRequested_);
  }

 private:
  /// Starts a worker, without sending it the user's code. The pool's last one will do if it has `fixedCode`.
  Catalogue spawnWorker(const std::optional<std::string>& fixedCode);
  /// Whether the pool's last worker can serve this run too.
  bool resume();
  /// False if the worker cannot go to the pool.
  bool park() noexcept;
  /// Whether the worker has given up its question in time, or has answered it without a failure.
  bool cancel();
  Message awaitAnswer(const PhaseListener& onPhase, double minTimeoutSeconds);
  void startUnder(const message::Record& tool);
  Message exchange(const Message& question, const PhaseListener& onPhase, double minTimeoutSeconds = 0);
  double silenceSeconds() const;

  Placement placement_;
  double timeoutSeconds_;
  StopCheck stopRequested_;
  WorkerPool* pool_;
  std::optional<std::string> fixedCode_;
  std::unique_ptr<Worker> worker_;
  bool isIdle_ = false;  ///< the worker has answered all that it was asked
  std::vector<Message> setupMessages_;
  Phase phase_;
  bool isLender_ = false;  ///< the worker has loaded nothing, and only starts others under a tool
  bool isUnderNcu_ = false;
};

}  // namespace ks
