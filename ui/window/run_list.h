#pragma once

#include <QComboBox>
#include <QListWidget>

#include "ui/models/run_catalogue.h"

namespace ks::ui {

/// The catalogue's runs, the newest first: in a list to open one from, where each of the user's kernels has
/// one entry for all of its steps; and in a box to choose the baseline from.
class RunList : public QListWidget {
  Q_OBJECT

 public:
  RunList();

  RunCatalogue& catalogue() { return catalogue_; }
  /// For the window to place and own.
  QComboBox* baselineBox() const { return baseline_; }
  QString baseline() const { return baseline_->currentData().toString(); }
  /// As the one that is shown; blank for none.
  void mark(const QString& folder);
  /// The kernel that the user saved, opened or chose last. Its entry stands for a run of several.
  const QString& kernel() const { return kernel_; }
  void setKernel(const QString& kernel) { kernel_ = kernel; }
  /// At the user's word; blank for none.
  void chooseBaseline(const QString& folder);
  /// Does nothing while a baseline that the user chose is in place.
  void suggestBaseline(const QString& folder);
  /// Says so instead, if it is no longer there.
  void open(const QString& folder);
  void askForName(const QString& folder);

 signals:
  void runChosen(const QString& folder);
  /// Blank for none.
  void baselineChosen(const QString& folder);
  /// The run that is shown, and the kernel whose entry stands for it. Either may be blank.
  void marked(const QString& folder, const QString& kernel);
  /// A chosen run is no longer there, and has been taken out.
  void gone(const QString& folder);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  void fillList();
  void fillBaselines();
  void setBaseline(const QString& folder, bool byUser);
  bool dropIfGone(const QString& folder);

  RunCatalogue catalogue_;
  QComboBox* baseline_ = new QComboBox;
  QString marked_;
  QString kernel_;
  bool isBaselineChosen_ = false;
};

}  // namespace ks::ui
