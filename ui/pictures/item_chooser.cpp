#include "ui/pictures/item_chooser.h"

#include <QBoxLayout>

#include "ui/widgets/icons.h"
#include "ui/widgets/style.h"

namespace ks::ui {

ItemChooser::ItemChooser(const QString& name)
    : size_(mutedLabel()), toFailing_(new QPushButton(icon("target"), {})) {
  item_->setObjectName(name);
  item_->setAccessibleName(tr("The item of the batch"));
  item_->setPrefix(tr("item "));
  item_->setKeyboardTracking(false);
  toFailing_->setObjectName(name + "-failing");
  connect(item_, &QSpinBox::valueChanged, this, &ItemChooser::itemChosen);
  connect(toFailing_, &QPushButton::clicked, this, &ItemChooser::goToFailing);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(item_);
  layout->addWidget(size_);
  layout->addWidget(toFailing_);
  layout->addStretch();
  hide();
}

void ItemChooser::setBatch(std::int64_t size, std::optional<std::int64_t> failing) {
  const QSignalBlocker notTheUser(this);
  failing_ = failing;
  item_->setRange(0, static_cast<int>(std::min<std::int64_t>(size - 1, INT_MAX)));
  size_->setText(tr("of a batch of %1").arg(size));
  toFailing_->setText(tr("Go to item %1, which fails").arg(failing.value_or(0)));
  toFailing_->setVisible(failing.has_value());
  goToFailing();
  setVisible(size > 1);
}

void ItemChooser::goToFailing() {
  if (failing_) item_->setValue(static_cast<int>(*failing_));
}

}  // namespace ks::ui
