#pragma once

#include <QComboBox>

#include "profiling/model/manifest.h"

namespace ks::ui {

/// The devices of this machine, those behind launchers, and an entry that asks for one more launcher.
class DeviceBox : public QComboBox {
  Q_OBJECT

 public:
  DeviceBox();

  /// In the place of those that were found the same way before. Chooses the first.
  void addDevices(const Catalogue& catalogue, const Placement& placement);
  /// Sets the request's device and placement.
  void addTo(Request& request) const;

 signals:
  void remoteWanted(const ks::Placement& placement);

 private:
  void askForLauncher();

  Placement typed_;  ///< with its variables, which the settings never get
  int chosen_ = -1;
};

}  // namespace ks::ui
