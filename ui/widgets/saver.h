#pragma once

#include <QWidget>

#include "ui/models/job.h"

namespace ks::ui {

/// Asks where to save something, and writes it on another thread.
class Saver : public QObject {
  Q_OBJECT

 public:
  using Paths = std::vector<std::filesystem::path>;

  /// The one of the widget's window.
  static Saver& of(const QWidget* widget);

  /// Blank if the user calls it off. `filter` is which of the filters was chosen.
  std::filesystem::path askForFile(const QString& name, const QStringList& filters,
                                   qsizetype* filter = nullptr) const;
  /// Names the runs, traces and inputs that are open, whose files are never overwritten.
  void protect(std::function<Paths()> sources) { sources_ = std::move(sources); }
  /// Does nothing for a blank path.
  void save(const std::filesystem::path& file, std::function<void(const Progress&)> write);
  /// Saves a panel or a chart, or all of those in a widget without its controls, as PNG; charts also as SVG.
  void savePicture(QWidget* subject);
  Job& job() { return job_; }

 signals:
  void saved(const QString& file);

 private:
  using QObject::QObject;

  std::function<Paths()> sources_ = [] { return Paths(); };
  Job job_;
};

}  // namespace ks::ui
