#pragma once

#include <QComboBox>
#include <QListWidget>

namespace ks::ui {

/// The run folders that the window knows, the newest first: in a list to open one from, and in a box to
/// choose the baseline from.
class RunList : public QListWidget {
  Q_OBJECT

 public:
  RunList();

  /// For the window to place and own.
  QComboBox* baselineBox() const { return baseline_; }
  /// Does nothing if it is listed already. The oldest may make room for it.
  void add(const QString& folder, bool isOldest = false);
  /// As the one that is shown; blank for none.
  void mark(const QString& folder);
  void chooseBaseline(const QString& folder);

 signals:
  void runChosen(const QString& folder);
  /// Blank for none.
  void baselineChosen(const QString& folder);
  /// A chosen run is no longer there, and has been taken out.
  void gone(const QString& folder);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  QListWidgetItem* itemOf(const QString& folder) const;
  void drop(const QString& folder);
  bool dropIfGone(const QString& folder);

  QComboBox* baseline_ = new QComboBox;
  QString marked_;
};

}  // namespace ks::ui
