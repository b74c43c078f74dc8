#include "ui/window/pair_dialog.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QPushButton>

#include "ui/models/text.h"

namespace ks::ui {
namespace {

QString imageFilter() {
  return PairDialog::tr("Images (%1)").arg("*.png *.jpg *.jpeg *.webp *.pgm *.ppm *.tif *.tiff");
}

}  // namespace

PairDialog::PairDialog(const QString& left, QWidget* parent)
    : QDialog(parent),
      form_(new QFormLayout(this)),
      left_(addFile("pair-left", tr("Left image"), imageFilter())),
      right_(addFile("pair-right", tr("Right image"), imageFilter())),
      truth_(addFile("pair-truth", tr("Ground truth"),
                     tr("Disparities (*.pfm *.png *.pgm *.tif *.tiff *.npy *.npz)"))),
      calibration_(addFile("pair-calibration", tr("Calibration"),
                           tr("Calibrations (%1)").arg("*.txt *.yml *.yaml *.xml *.json"))),
      scale_(new QDoubleSpinBox) {
  setWindowTitle(tr("Open a stereo pair"));
  setMinimumWidth(560);
  for (auto* edit : {right_, truth_, calibration_}) edit->setPlaceholderText(tr("find it by its name"));
  if (!left.isEmpty()) right_->setPlaceholderText(tr("none was found by its name"));
  sideBySide_->setObjectName("pair-side-by-side");
  form_->insertRow(2, QString(), sideBySide_);
  connect(sideBySide_, &QCheckBox::toggled, right_, &QWidget::setDisabled);
  scale_->setAccessibleName(tr("Divide the ground truth by"));
  scale_->setRange(0, 65536);
  scale_->setSpecialValueText(tr("find it from the images"));
  form_->addRow(tr("Divide the ground truth by"), scale_);

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
  form_->addRow(buttons);
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  const auto check = [this, buttons] {
    buttons->button(QDialogButtonBox::Open)->setEnabled(!left_->text().isEmpty());
  };
  connect(left_, &QLineEdit::textChanged, this, check);
  left_->setText(left);
  (left.isEmpty() ? left_ : right_)->setFocus();
  check();
}

QLineEdit* PairDialog::addFile(const QString& name, const QString& label, const QString& filter) {
  auto* edit = new QLineEdit;
  edit->setObjectName(name);
  edit->setAccessibleName(label);
  auto* browse = new QPushButton(tr("Browse…"));
  browse->setAutoDefault(false);
  connect(browse, &QPushButton::clicked, this, [this, edit, label, filter] {
    const QString file = QFileDialog::getOpenFileName(this, label, QFileInfo(left_->text()).path(), filter);
    if (!file.isEmpty()) edit->setText(file);
  });
  auto* row = new QHBoxLayout;
  row->addWidget(edit, 1);
  row->addWidget(browse);
  form_->addRow(label, row);
  return edit;
}

OpenTarget PairDialog::pair() const {
  const auto scale = scale_->value() > 0 ? std::optional(scale_->value()) : std::nullopt;
  return {toPath(left_->text()),
          false,
          {toPath(sideBySide_->isChecked() ? QString() : right_->text()),
           toPath(truth_->text()),
           scale,
           {},
           toPath(calibration_->text()),
           sideBySide_->isChecked()}};
}

}  // namespace ks::ui
