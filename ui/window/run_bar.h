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
  RunBar(const QList<QAction*>& opening, QComboBox* baseline);

  QMenu* menu() const { return menu_; }
  QComboBox* op() const { return op_; }
  DeviceBox* device() const { return device_; }
  QAction* run() const { return run_; }
  /// A run that is also recorded by Nsight Systems.
  QAction* record() const { return record_; }
  QAction* stop() const { return stop_; }
  /// With all that is chosen here.
  Request request() const;

 private:
  void addChoice(const QString& name, const QString& label, QComboBox* choice);
  QAction* addSwitch(const QString& name, const QString& label);

  QMenu* menu_ = new QMenu(tr("&Run"), this);
  QComboBox* op_ = new QComboBox;
  DeviceBox* device_ = new DeviceBox;
  QAction* run_;
  QAction* record_;
  QAction* stop_;
  QAction* stress_;
  QAction* sanitize_;
  QAction* keepFull_;
};

}  // namespace ks::ui
