#pragma once

#include <QCheckBox>
#include <QDialog>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLineEdit>

#include "profiling/supervisor/open_target.h"

namespace ks::ui {

/// Asks for the files of a stereo pair.
class PairDialog : public QDialog {
  Q_OBJECT

 public:
  PairDialog(const QString& left, QWidget* parent);
  OpenTarget pair() const;

 private:
  QLineEdit* addFile(const QString& name, const QString& label, const QString& filter);

  QFormLayout* form_;
  QLineEdit* left_;
  QLineEdit* right_;
  QLineEdit* truth_;
  QLineEdit* calibration_;
  QCheckBox* sideBySide_ = new QCheckBox(tr("The one image holds both views, side by side"));
  QDoubleSpinBox* scale_;
};

}  // namespace ks::ui
