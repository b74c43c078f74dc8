#pragma once

#include <QListWidget>

#include "ui/models/user_code.h"

namespace ks::ui {

/// The user's kernels and ops, each with a box that says whether it runs. It is hidden while there are none.
class CodeList : public QWidget {
  Q_OBJECT

 public:
  CodeList();
  UserCode& code() { return code_; }

 private:
  void fill();

  UserCode code_;
  QListWidget* list_ = new QListWidget;
};

}  // namespace ks::ui
