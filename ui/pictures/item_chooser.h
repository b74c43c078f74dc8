#pragma once

#include <QLabel>
#include <QPushButton>
#include <QSpinBox>
#include <optional>

namespace ks::ui {

/// Chooses an item of a batch, and goes to the one that fails. It is hidden for a batch of one.
class ItemChooser : public QWidget {
  Q_OBJECT

 public:
  explicit ItemChooser(const QString& name);

  /// Takes the failing item if there is one, and otherwise stays where it is. That is no choice of the
  /// user's.
  void setBatch(std::int64_t size, std::optional<std::int64_t> failing = {});
  std::int64_t item() const { return item_->value(); }
  void goToFailing();

 signals:
  void itemChosen();

 private:
  QSpinBox* item_ = new QSpinBox;
  QLabel* size_;
  QPushButton* toFailing_;
  std::optional<std::int64_t> failing_;
};

}  // namespace ks::ui
