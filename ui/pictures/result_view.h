#pragma once

#include <QWidget>

#include "profiling/model/run_folder.h"

namespace ks::ui {

/// One kind of picture. An op's spec names the kind that shows it.
class ResultView : public QWidget {
 public:
  using Showing = std::function<void()>;

  /// Reads the arrays on another thread, and so touches nothing of the view; what it returns shows them,
  /// while the run still lives. `kernel` may be the reference itself. Throws InputError if the arrays cannot
  /// be used.
  virtual Showing read(const Run& run, const Case& reference, const Case& kernel) = 0;
  /// Closes in on the first error or the worst, if there is one.
  virtual void goToError() = 0;
};

}  // namespace ks::ui
