#pragma once

#include <QWidget>

#include "profiling/pictures/kinds.h"

namespace ks::ui {

class Panel;

/// The widget of one kind of picture.
class ResultView : public QWidget {
 public:
  using Showing = std::function<void()>;

  /// Runs on another thread, and so must not touch the widget. It returns the function that shows what was
  /// read, which must be called while the run is still alive. `kernel` may be the reference itself. Throws
  /// InputError if the arrays cannot be used.
  virtual Showing read(const Run& run, const Case& reference, const Case& kernel) = 0;
  /// Zooms in on the first error or the worst, if there is one.
  virtual void goToError() = 0;
  /// A panel's caption in a report, where the widget's legend and controls are not shown.
  virtual QString reportCaption(const Panel& panel) const;
};

/// Makes the widget of one of `pictureKinds()`. The caller owns it.
ResultView* makeResultView(const PictureKind& kind);

}  // namespace ks::ui
