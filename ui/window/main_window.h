#pragma once

#include <QMainWindow>

#include "ui/window/dock_fitter.h"
#include "ui/window/flow.h"

namespace ks::ui {

/// Lays the parts out, and remembers how the user has left them.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  MainWindow();

  Flow& flow() { return flow_; }
  RunPage* page() const { return parts_.page; }
  /// The size and the docks of the last time; or else a size that fits the screen.
  void restoreLayout();
  void resetLayout();

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;
  void closeEvent(QCloseEvent* event) override;

 private:
  QDockWidget* addDock(const QString& name, const QString& title, QWidget* content);
  void fitDocksToContents();
  void addMenus();
  void toggleDocks();
  void followPage();

  Parts parts_{this};
  Flow flow_{parts_};
  QDockWidget *inputs_, *runs_, *params_, *cases_;
  QByteArray hiddenLayout_;  ///< while all docks are hidden
  DockFitter* fitter_ = nullptr;
  bool showsTrace_ = false;
  bool docksReturn_ = false;  ///< once the trace is gone
};

}  // namespace ks::ui
