#pragma once

#include <QObject>
#include <functional>
#include <list>
#include <thread>

#include "profiling/io/source.h"

namespace ks::ui {

/// One piece of slow work at a time, on another thread. A new one calls the last one off.
class Job : public QObject {
  Q_OBJECT

 public:
  /// It reports its progress, which throws once it is called off. What it returns is run on our own thread.
  using Work = std::function<std::function<void()>(const Progress&)>;

  /// The name of those that read what a picture shows.
  static constexpr const char* kPicture = "picture";

  Job() = default;
  Job(QObject* parent, const char* name) : QObject(parent) { setObjectName(name); }

  void start(Work work);
  void cancel();
  bool running() const { return running_; }

 signals:
  void progressed(int percent);
  void failed(const QString& message);
  void runningChanged();

 private:
  bool running_ = false;
  std::list<std::jthread> threads_;  ///< the newest last; the others are ending
};

}  // namespace ks::ui
