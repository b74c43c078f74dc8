#include "ui/models/workbench.h"

#include <algorithm>
#include <utility>

#include "profiling/supervisor/results.h"
#include "profiling/supervisor/supervisor.h"
#include "ui/models/text.h"

namespace ks::ui {
namespace {

struct ReadingCancelled : std::exception {};

// An idle worker holds no buffers on the GPU, but it does hold a CUDA context, and perhaps a remote machine.
constexpr std::chrono::minutes kIdleWorkerLife{10};

}  // namespace

Workbench::Workbench(QObject* parent) : QObject(parent) {
  idle_.setSingleShot(true);
  idle_.setInterval(kIdleWorkerLife);
  connect(&idle_, &QTimer::timeout, this, [this] {
    if (!running_) inBackground([this](const std::stop_token& /*closing*/) { workers_.retire(); });
  });
}

Workbench::~Workbench() {
  stop();
  threads_.clear();
}

void Workbench::post(std::function<void()> action) {
  QMetaObject::invokeMethod(this, std::move(action), Qt::QueuedConnection);
}

void Workbench::inBackground(std::function<void(const std::stop_token&)> job,
                             std::function<void()> afterwards) {
  const auto thread = threads_.emplace(threads_.end());
  *thread = std::jthread([this, thread, job = std::move(job),
                          afterwards = std::move(afterwards)](const std::stop_token& closing) {
    try {
      job(closing);
    } catch (const std::exception& error) {
      if (!closing.stop_requested())
        post([this, message = QString::fromUtf8(error.what())] { emit failed(message); });
    }
    post([this, thread, afterwards] {
      threads_.erase(thread);
      afterwards();
    });
  });
}

void Workbench::findOps(const Placement& placement) {
  const auto job = [this, placement](const std::stop_token& stop) {
    Observer observer;
    observer.stopRequested = [&] { return stop.stop_requested(); };
    try {
      post([this, placement, catalogue = queryCatalogue(placement, observer, &workers_)] {
        emit opsFound(catalogue, placement);
      });
    } catch (...) {
      if (!stop.stop_requested()) throw;
    }
  };
  idle_.start();
  if (placement.launcher.empty()) {
    findingOps_ = true;
    inBackground(job, [this] {
      findingOps_ = false;
      emit readingChanged();
    });
  } else {
    whileReading(job);
  }
}

void Workbench::stop() {
  stopRun_.request_stop();
  std::exchange(stopReading_, {}).request_stop();
}

void Workbench::whileReading(std::function<void(const std::stop_token&)> job) {
  ++readers_;
  emit readingChanged();
  inBackground([job = std::move(job),
                stop = stopReading_.get_token()](const std::stop_token& /*closing*/) { job(stop); },
               [this] {
                 --readers_;
                 emit readingChanged();
               });
}

void Workbench::open(std::vector<OpenTarget> items) {
  whileReading([this, items = std::move(items)](const std::stop_token& stop) {
    for (const auto& item : items) {
      if (!stop.stop_requested()) read(item, stop);
    }
  });
}

void Workbench::recover(std::vector<OpenTarget> items) {
  whileReading([this, items = std::move(items)](const std::stop_token& stop) {
    for (const auto& item : items) {
      try {
        if (auto input = load(item, stop)) post([this, input, item] { emit inputRecovered(input, item); });
      } catch (const std::runtime_error&) {
        continue;
      }
    }
  });
}

// Null if it was called off.
std::shared_ptr<const Input> Workbench::load(const OpenTarget& item, const std::stop_token& stop) {
  try {
    auto input = std::make_shared<const Input>(item.load([&, shown = 0](double share) mutable {
      if (stop.stop_requested()) throw ReadingCancelled();
      const int percent = static_cast<int>(100 * share);
      if (std::exchange(shown, percent) != percent) post([this, percent] { emit readingProgress(percent); });
    }));
    requireRunnable(*input);
    return stop.stop_requested() ? nullptr : input;
  } catch (const ReadingCancelled&) {
    return nullptr;
  }
}

void Workbench::read(const OpenTarget& item, const std::stop_token& stop) {
  if (item.isRun) {
    const auto folder = std::filesystem::weakly_canonical(std::filesystem::absolute(item.path));
    try {
      const auto run = std::make_shared<const Run>(loadResults(folder, [&] {
        if (stop.stop_requested()) throw ReadingCancelled();
      }));
      post([this, run] { emit runLoaded(run, false); });
    } catch (const ReadingCancelled&) {
      return;
    }
    return;
  }
  try {
    if (auto input = load(item, stop)) post([this, input, item] { emit inputLoaded(input, item); });
  } catch (const AmbiguousInput& question) {
    post([this, item, question] { emit inputAmbiguous(item, question); });
  } catch (const LoneImage&) {
    if (std::filesystem::is_directory(item.path)) throw;
    post([this, path = qt(item.path.string())] { emit loneImage(path); });
  }
}

void Workbench::loadBaseline(const std::filesystem::path& folder) {
  inBackground([this, folder](const std::stop_token& /*closing*/) {
    post([this, run = folder.empty() ? nullptr : std::make_shared<const Run>(loadResults(folder))] {
      emit baselineLoaded(run);
    });
  });
}

void Workbench::start(Request request) {
  if (running_) return;
  stopRun_ = {};
  running_ = true;
  emit runningChanged();
  Observer observer;
  observer.stopRequested = [stop = stopRun_.get_token()] { return stop.stop_requested(); };
  observer.progress = [this](const RunProgress& now) {
    post([this, now] { emit progress(now.done, now.total, qt(now.subject + ": " + now.activity)); });
  };
  observer.localGpuTimed = [this](bool timed) { post([this, timed] { emit localGpuTimed(timed); }); };
  observer.folderChanged = [this](const std::filesystem::path& folder) {
    post([this, run = std::make_shared<const Run>(Run::load(std::filesystem::canonical(folder)))] {
      emit runLoaded(run, true);
    });
  };
  inBackground(
      [this, request = std::move(request), observer](const std::stop_token& /*closing*/) {
        try {
          if (const auto folder = execute(request, observer, &workers_); !folder.empty())
            observer.folderChanged(folder);
        } catch (const AmbiguousInput& question) {
          post([this, question] { emit portsAmbiguous(question); });
        }
      },
      [this] {
        running_ = false;
        idle_.start();
        emit localGpuTimed(false);
        emit runningChanged();
      });
}

void Workbench::findSavedRuns() {
  inBackground([this](const std::stop_token& /*closing*/) {
    QStringList folders;
    std::error_code none;
    for (const auto& entry : std::filesystem::directory_iterator(runsDirectory(), none)) {
      if (isRunFolder(entry.path())) folders << qt(std::filesystem::canonical(entry.path(), none).string());
    }
    folders.sort();
    post([this, newest = folders.last(std::min<qsizetype>(folders.size(), kMaxRuns))] {
      emit savedRunsFound(newest);
    });
  });
}

}  // namespace ks::ui
