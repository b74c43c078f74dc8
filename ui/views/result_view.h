#pragma once

#include <QWidget>

#include "profiling/run/run_folder.h"

namespace ks::ui {

/// One kind of picture. An op's spec names the kind that shows it.
class ResultView : public QWidget {
 public:
  /// `kernel` may be the reference itself. Throws InputError if the run's arrays cannot be used.
  virtual void present(const Run& run, const Case& reference, const Case& kernel) = 0;
};

}  // namespace ks::ui
