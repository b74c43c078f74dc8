#pragma once

#include <QObject>
#include <QStringList>
#include <functional>
#include <list>
#include <memory>
#include <thread>

#include <QTimer>
#include "profiling/model/manifest.h"
#include "profiling/model/run_folder.h"
#include "profiling/supervisor/open_target.h"
#include "profiling/supervisor/worker_pool.h"

namespace ks::ui {

/// Everything slow that the window asks for. It happens on other threads, and comes back as signals.
class Workbench : public QObject {
  Q_OBJECT

 public:
  static constexpr int kMaxRuns = 100;

  explicit Workbench(QObject* parent = nullptr);
  /// Stops a run, and waits for its workers to be gone.
  ~Workbench() override;

  /// Through a remote command it counts as reading, and so can be stopped.
  void findOps(const Placement& placement = {});
  /// In order, up to the first that fails.
  void open(std::vector<OpenTarget> items);
  /// The inputs that a run was made from, if they are on this machine. It is no error if they are not.
  void recover(std::vector<OpenTarget> items);
  void findSavedRuns();
  void loadBaseline(const std::filesystem::path& folder);
  void start(Request request);
  /// Ends the run, and the reading of inputs.
  void stop();
  void stopRun() { stopRun_.request_stop(); }
  bool reading() const { return readers_ > 0; }
  bool findingOps() const { return findingOps_; }
  bool running() const { return running_; }

 signals:
  void opsFound(const ks::Catalogue& catalogue, const ks::Placement& placement);
  void inputLoaded(const std::shared_ptr<const ks::Input>& input, const ks::OpenTarget& from);
  void inputRecovered(const std::shared_ptr<const ks::Input>& input, const ks::OpenTarget& from);
  /// The newest in runsDirectory(), the oldest of them first.
  void savedRunsFound(const QStringList& folders);
  void loneImage(const QString& path);
  void inputAmbiguous(const ks::OpenTarget& item, const ks::AmbiguousInput& question);
  /// A run did not start, since it is not clear which of the input's tensors are the op's ports.
  void portsAmbiguous(const ks::AmbiguousInput& question);
  void readingProgress(int percent);
  /// Or this machine's worker has answered, or failed to.
  void readingChanged();
  /// The only way that results reach the window. `live` is a new reading of the run in progress.
  void runLoaded(const std::shared_ptr<const ks::Run>& run, bool live);
  void baselineLoaded(const std::shared_ptr<const ks::Run>& run);
  void runningChanged();
  void localGpuTimed(bool timed);
  void progress(int done, int total, const QString& activity);
  void failed(const QString& message);

 private:
  /// What the job throws becomes `failed`; `afterwards` runs on our own thread either way.
  void inBackground(
      std::function<void(const std::stop_token&)> job, std::function<void()> afterwards = [] {});
  void whileReading(std::function<void(const std::stop_token&)> job);
  std::shared_ptr<const Input> load(const OpenTarget& item, const std::stop_token& stop);
  void read(const OpenTarget& item, const std::stop_token& stop);
  void post(std::function<void()> action);

  bool running_ = false, findingOps_ = false;
  int readers_ = 0;
  std::stop_source stopRun_, stopReading_;
  WorkerPool workers_;
  QTimer idle_;
  std::list<std::jthread> threads_;
};

}  // namespace ks::ui
