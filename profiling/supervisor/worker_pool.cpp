#include "profiling/supervisor/worker_pool.h"

#include <chrono>
#include <utility>

namespace ks {
namespace {

bool neverStop() { return false; }

}  // namespace

std::unique_ptr<Worker> WorkerPool::take(const Placement& placement,
                                         const std::optional<std::string>& fixedCode) {
  const std::scoped_lock lock(mutex_);
  const auto suits = [&](const std::unique_ptr<Worker>& worker) {
    return worker && worker->placement == placement && !worker->process->hasEnded();
  };
  if (fixedCode) {
    if (auto last = std::exchange(last_, {}); suits(last) && last->fixedCode == fixedCode) return last;
  }
  if (auto spare = std::exchange(spare_, {}); suits(spare)) return spare;
  return nullptr;
}

void WorkerPool::put(std::unique_ptr<Worker> worker) {
  worker->process->setStopCheck(neverStop);
  const std::scoped_lock lock(mutex_);
  auto& place = worker->fixedCode ? last_ : spare_;
  place = std::move(worker);
}

void WorkerPool::startSpare(const Placement& placement) {
  const std::scoped_lock lock(mutex_);
  if (spare_ && spare_->placement == placement && !spare_->process->hasEnded()) return;
  spare_ = std::make_unique<Worker>(std::make_unique<WorkerProcess>(placement, neverStop), placement);
}

void WorkerPool::awaitSpare(const StopCheck& stopRequested) {
  constexpr int kPollMs = 20;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (std::chrono::steady_clock::now() < deadline) {
    if (stopRequested()) throw Stopped();
    const std::scoped_lock lock(mutex_);
    if (!spare_ || spare_->catalogue || !spare_->placement.launcher.empty() ||
        spare_->process->hasSpoken(kPollMs))
      return;
  }
}

void WorkerPool::dropLast() {
  const std::scoped_lock lock(mutex_);
  last_.reset();
}

void WorkerPool::retire() {
  const std::scoped_lock lock(mutex_);
  last_.reset();
  if (spare_ && !spare_->placement.launcher.empty()) spare_.reset();
}

}  // namespace ks
