#pragma once

#include <QWidget>

#include "profiling/run/run_folder.h"

namespace ks::ui {

/// A tab: a view of the selected case.
class CaseView : public QWidget {
 public:
  virtual void present(const Run& run, const Case& row) = 0;
};

}  // namespace ks::ui
