#pragma once

#include "ui/window/parts.h"

namespace ks::ui {

/// Keeps the op, the input and the parameters suited to each other, and makes requests of them.
class OpChoice : public QObject {
  Q_OBJECT

 public:
  explicit OpChoice(const Parts& parts);

  /// The user's own are added to them.
  void setBuiltIn(std::vector<OpSpec> specs);
  /// Null until the ops are known.
  const OpSpec* op() const;
  /// False if there is no such op.
  bool choose(const std::string& name);
  /// Changes to the op that suits the selected input best, unless this one is as good.
  void suitInput();
  /// Those that run on the selected input.
  std::vector<std::string> fittingOps() const;
  bool canSweepSize() const;
  /// Types a ladder of sizes, up to the input's own, into the form.
  void typeSizes();
  Request request(std::vector<std::string> ops) const;

 signals:
  /// `inputToo` if the selected input did not suit the op, and another was taken.
  void changed(bool inputToo);

 private:
  void fill();
  void follow();
  /// The first of those that suit the selected input best.
  const OpSpec& fittingOp() const;

  const Parts& parts_;
  QComboBox* box_;
  std::vector<OpSpec> builtIn_, specs_;
};

}  // namespace ks::ui
