#pragma once

#include <QLabel>
#include <QListView>
#include <QVBoxLayout>

#include "ui/models/recent_files.h"

namespace ks::ui {

/// What the window shows when nothing is open: the ways to begin, and the recent files.
class StartPage : public QWidget {
  Q_OBJECT

 public:
  StartPage();
  /// A large button, with the action's status tip under its text.
  void offer(QAction* action);
  void setRecentFiles(RecentFiles* files);

 signals:
  void recentChosen(int row);

 private:
  QVBoxLayout* offers_ = new QVBoxLayout;
  QListView* recent_ = new QListView;
  QLabel* noRecent_;
};

}  // namespace ks::ui
