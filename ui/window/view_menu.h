#pragma once

#include <QMainWindow>
#include <QMenu>
#include <QTabWidget>

namespace ks::ui {

/// The tabs, the docks, the theme and the language. The window's docks must be in place.
class ViewMenu : public QMenu {
  Q_OBJECT

 public:
  ViewMenu(QMainWindow* window, QTabWidget* tabs);

 signals:
  void resetWanted();
  void docksToggled();
  void said(const QString& message);

 private:
  /// One of the values is remembered under the key; each has its title first.
  void addChoice(const QString& title, const QString& key, const QList<std::pair<QString, QString>>& values,
                 const std::function<void(const QString&)>& choose);
  void focusNextPane();

  QMainWindow* window_;
};

}  // namespace ks::ui
