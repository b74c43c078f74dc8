#pragma once

#include <QDialog>

#include "profiling/model/request.h"

namespace ks::ui {

/// Asks which Python runs the user's kernels and references, here and on a remote machine, and remembers it.
class PythonDialog : public QDialog {
  Q_OBJECT

 public:
  /// It deletes itself when closed.
  explicit PythonDialog(QWidget* parent);

  /// Blank for the one that came with KernelScope.
  static std::string chosenFor(const Placement& placement);
};

}  // namespace ks::ui
