#pragma once

#include <QMainWindow>
#include <QMenu>

namespace ks::ui {

class HelpMenu : public QMenu {
  Q_OBJECT

 public:
  explicit HelpMenu(QMainWindow* window);

 private:
  /// Those of the menus are read from them.
  void showKeys();
  void showAbout();

  QMainWindow* window_;
};

}  // namespace ks::ui
