#pragma once

#include <QMenu>
#include <QToolBar>

#include "ui/window/device_box.h"

namespace ks::ui {

/// The tool bar and the Run menu: what to run, where and how.
class RunBar : public QToolBar {
  Q_OBJECT

 public:
  /// It takes `baseline` over.
  RunBar(const QList<QAction*>& opening, QComboBox* baseline, QAction* report);

  QMenu* menu() const { return menu_; }
  QComboBox* op() const { return op_; }
  DeviceBox* device() const { return device_; }
  QAction* run() const { return run_; }
  /// Every op that fits the input.
  QAction* runAll() const { return runAll_; }
  /// The op, on clouds of several sizes.
  QAction* sweep() const { return sweep_; }
  QAction* sample() const { return sample_; }
  /// Whether a change of a parameter runs again by itself.
  bool reruns() const { return rerun_->isChecked(); }
  /// A run that is also recorded by Nsight Systems.
  QAction* record() const { return record_; }
  /// A run whose selected row is also profiled by Nsight Compute.
  QAction* profile() const { return profile_; }
  QAction* stop() const { return stop_; }
  QAction* closeTrace() const { return closeTrace_; }
  /// Hides what chooses and runs an op, or brings it back.
  void showOnlyForTrace(bool only);
  /// With all that is chosen here but the op.
  Request request() const;

 private:
  void addChoice(const QString& name, const QString& label, QComboBox* choice);
  QAction* addCommand(const QString& name, const QString& text, const char* keys, const QString& tip);
  QAction* addSwitch(const QString& name, const QString& label);

  QMenu* menu_ = new QMenu(tr("&Run"), this);
  QComboBox* op_ = new QComboBox;
  DeviceBox* device_ = new DeviceBox;
  QAction *run_, *runAll_, *sweep_, *record_, *profile_, *sample_, *stop_;
  QAction *rerun_, *quick_, *stress_, *sanitize_, *keepFull_, *compile_, *backward_;
  QAction* closeTrace_ = new QAction(tr("Close the trace"), this);
  QList<QAction*> forOps_;  ///< the controls that a trace has no use for
};

}  // namespace ks::ui
