#pragma once

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

#include "ui/charts/chart.h"
#include "ui/models/run_catalogue.h"
#include "ui/window/changes_dialog.h"

namespace ks::ui {

/// The steps of the kernel whose run is shown, on a chart of time and verdict. It is hidden for any other
/// run.
class HistoryPanel : public QWidget {
  Q_OBJECT

 public:
  /// The catalogue must outlive it.
  explicit HistoryPanel(const RunCatalogue& catalogue);

  /// `kernel` is blank for a run that is no step.
  void present(const QString& folder, const QString& kernel);
  /// Blank for none.
  void setBaseline(const QString& folder);
  QSize sizeHint() const override;

 signals:
  void stepChosen(const QString& folder);
  /// Blank for none.
  void baselineWanted(const QString& folder);
  void nameWanted(const QString& folder);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  QToolButton* addButton(const char* name, const QString& text, const QString& tip);
  void chooseStep(int step);
  void refresh();

  const RunCatalogue& catalogue_;
  QString folder_, kernel_, baseline_;
  int shown_ = 0;
  QLabel* title_;
  Chart* chart_ = new Chart("history-chart");
  QHBoxLayout* buttons_ = new QHBoxLayout;
  QToolButton *previous_, *next_, *asBaseline_;
  ChangesDialog* changes_ = new ChangesDialog(this);
};

}  // namespace ks::ui
