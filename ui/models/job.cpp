#include "ui/models/job.h"

#include <utility>

namespace ks::ui {

void Job::start(Work work) {
  for (auto& thread : threads_) thread.request_stop();
  const auto thread = threads_.emplace(threads_.end());
  *thread = std::jthread([this, thread, work = std::move(work)](const std::stop_token& stop) {
    const auto post = [this](std::function<void()> action) {
      QMetaObject::invokeMethod(this, std::move(action), Qt::QueuedConnection);
    };
    std::function<void()> outcome;
    try {
      outcome = work([&, shown = -1](double share) mutable {
        if (stop.stop_requested()) throw std::runtime_error("called off");
        const int percent = static_cast<int>(100 * share);
        if (std::exchange(shown, percent) != percent) post([this, percent] { emit progressed(percent); });
      });
    } catch (const std::exception& error) {
      outcome = [this, message = QString::fromUtf8(error.what())] { emit failed(message); };
    }
    post([this, thread, stop, outcome] {
      const bool wanted = !stop.stop_requested();  // joining asks for a stop too
      threads_.erase(thread);
      if (!wanted) return;
      running_ = false;
      outcome();
      emit runningChanged();
    });
  });
  running_ = true;
  emit runningChanged();
}

void Job::cancel() {
  for (auto& thread : threads_) thread.request_stop();
  if (std::exchange(running_, false)) emit runningChanged();
}

}  // namespace ks::ui
