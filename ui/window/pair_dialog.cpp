#include "ui/window/pair_dialog.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QPushButton>

#include "ui/models/text.h"

namespace ks::ui {

PairDialog::PairDialog(const QString& left, QWidget* parent)
    : QDialog(parent),
      form_(new QFormLayout(this)),
      left_(addFile("pair-left", tr("Left image"), tr("PNG images (*.png)"))),
      right_(addFile("pair-right", tr("Right image"), tr("PNG images (*.png)"))),
      truth_(addFile("pair-truth", tr("True disparity"), tr("Disparities (*.png *.pfm)"))),
      scale_(new QDoubleSpinBox) {
  setWindowTitle(tr("Open a stereo pair"));
  setMinimumWidth(560);
  truth_->setPlaceholderText(tr("optional"));
  scale_->setRange(0, 65536);
  scale_->setSpecialValueText(tr("find it from the images"));
  form_->addRow(tr("Divide the truth by"), scale_);

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
  form_->addRow(buttons);
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  const auto check = [this, buttons] {
    buttons->button(QDialogButtonBox::Open)
        ->setEnabled(!left_->text().isEmpty() && !right_->text().isEmpty());
  };
  for (auto* edit : {left_, right_}) connect(edit, &QLineEdit::textChanged, this, check);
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

Opening PairDialog::pair() const {
  const auto scale = scale_->value() > 0 ? std::optional(scale_->value()) : std::nullopt;
  return {toPath(left_->text()), false, {toPath(right_->text()), toPath(truth_->text()), scale, {}}};
}

}  // namespace ks::ui
