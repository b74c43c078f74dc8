#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "profiling/model/messages.h"

namespace ks {

/// The supervisor no longer wants the answer. It is no std::exception, since it must pass the handlers that
/// turn those into verdicts.
struct Cancelled {};

/// What the worker is doing: for NVTX, for the run folder, and for the heartbeat, which reads `ticks`
/// from another thread.
class Activity {
 public:
  using PhaseListener = std::function<void(const Phase& phase)>;
  explicit Activity(
      PhaseListener onPhase = [](const Phase&) {}, std::function<bool()> isCancelled = [] { return false; })
      : onPhase_(std::move(onPhase)), isCancelled_(std::move(isCancelled)) {}

  /// Throws Cancelled if so. A worker that is cancelled is used again, so this may be called only where no
  /// kernel has run whose verdict is still open.
  void stopIfCancelled() const {
    if (isCancelled_()) throw Cancelled();
  }
  /// Has each call of a kernel begin with stopIfCancelled(), until the next restart().
  void trustCalls() { trustsCalls_ = true; }
  bool trustsCalls() const { return trustsCalls_; }

  /// An NVTX range in the domain "KernelScope", which is also noted for the run folder.
  class Scope {
   public:
    Scope(Activity& activity, const std::string& name);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Activity& activity_;
    std::size_t range_;
  };

  /// Opens a range, and tells the listener first, so that a crash in it can be placed.
  [[nodiscard]] Scope phase(Phase phase);
  [[nodiscard]] Scope phase(const std::string& label) { return phase(Phase{label}); }

  /// One variant's part in a phase that several share. NVTX and the listener learn of it, but not the run
  /// folder.
  class Turn {
   public:
    Turn(Activity& activity, const std::string& variant, const std::string& phase);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();
  };
  /// The variant whose turn came last.
  const std::string& variant() const { return variant_; }

  /// Marks one call of a kernel, from its launch until its results are in.
  class Call {
   public:
    explicit Call(Activity& activity) : ticks_(activity.ticks_) { ++ticks_; }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() { ++ticks_; }

   private:
    std::atomic<std::uint64_t>& ticks_;
  };

  /// Odd during a call, and different for each one.
  std::uint64_t ticks() const { return ticks_; }

  /// Forgets the ranges so far, and restarts their clock.
  void restart();
  /// When that was, on the steady clock.
  double restartedMs() const {
    return std::chrono::duration<double, std::milli>(start_.time_since_epoch()).count();
  }
  const std::vector<Range>& ranges() const { return ranges_; }

 private:
  double nowMs() const;

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::vector<Range> ranges_;
  std::string variant_;
  int depth_ = 0;
  std::atomic<std::uint64_t> ticks_ = 0;
  PhaseListener onPhase_;
  std::function<bool()> isCancelled_;
  bool trustsCalls_ = false;
};

}  // namespace ks
