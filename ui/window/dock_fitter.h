#pragma once

#include <QDockWidget>
#include <QMainWindow>
#include <QTimer>
#include <functional>

namespace ks::ui {

/// Shares out a column of docks by what each has to show; the last takes what is left. A divider that the
/// user has dragged stays until their contents or the window's height change.
class DockFitter : public QObject {
 public:
  struct Dock {
    QDockWidget* dock;
    std::function<int()> wantedHeight;  ///< of its contents
  };

  /// `watched` are the widgets whose layouts tell when the contents change.
  DockFitter(QMainWindow* window, std::vector<Dock> docks, const QList<QWidget*>& watched);
  /// Also where nothing has changed.
  void fitAgain();

  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void fit();

  QMainWindow* window_;
  std::vector<Dock> docks_;
  QList<int> fitted_;  ///< the wanted heights, and the column's, at the last fit
  QTimer settling_;
};

}  // namespace ks::ui
