#pragma once

#include <QComboBox>
#include <QDialog>
#include <QLabel>

#include "profiling/analysis/history.h"
#include "ui/widgets/log_view.h"

namespace ks::ui {

/// A step's source, or its diff from the step before or from the baseline. It follows the step that is shown.
class ChangesDialog : public QDialog {
  Q_OBJECT

 public:
  struct Step {
    QString title;
    std::string kernel;
    RunSummary run;
    std::optional<RunSummary> previous, baseline;
  };

  explicit ChangesDialog(QWidget* parent);
  void present(Step step);
  void bringUp();

 private:
  enum Choice : std::uint8_t { kSincePrevious, kSinceBaseline, kWholeSource };

  void refresh();

  Step step_;
  QComboBox* choice_ = new QComboBox;
  QLabel* note_;
  LogView* text_ = new LogView("changes-text", tr("The source, or its diff"));
  bool showsDiff_ = false;
};

}  // namespace ks::ui
