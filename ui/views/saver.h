#pragma once

#include <QWidget>

#include "ui/models/job.h"

namespace ks::ui {

/// Asks where to save something, and writes it on another thread.
class Saver : public QObject {
  Q_OBJECT

 public:
  /// The one of the widget's window.
  static Saver& of(const QWidget* widget);

  /// Blank if the user calls it off. `filter` is which of the filters was chosen.
  std::filesystem::path askForFile(const QString& name, const QStringList& filters,
                                   qsizetype* filter = nullptr) const;
  /// Does nothing for a blank path.
  void save(const std::filesystem::path& file, std::function<void(const Progress&)> write);
  /// Saves a panel or a chart, or all of those in a widget without its controls, as PNG; charts also as SVG.
  void savePicture(QWidget* subject);
  Job& job() { return job_; }

 signals:
  void saved(const QString& file);

 private:
  using QObject::QObject;

  Job job_;
};

}  // namespace ks::ui
