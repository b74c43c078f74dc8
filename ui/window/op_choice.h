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
  /// Likewise. An op of the user's that is not open is listed too, until another row or an input is chosen.
  bool chooseOpOf(const Run& run, const Case& row);
  /// What to open before the chosen op can run; blank if it can.
  QString whyClosed() const;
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
  /// An op of the user's that is known only from a run.
  struct ClosedOp {
    OpSpec spec;
    std::string path;  ///< of its folder or problem file; blank if a Python program defined it
  };

  void fill() { fillAndChoose(box_->currentText()); }
  void fillAndChoose(const QString& chosen);
  bool isOpen(const ClosedOp& op) const;
  std::span<const OpSpec> runnableOps() const {
    return std::span(specs_).first(specs_.size() - (closed_ ? 1 : 0));
  }
  void follow();
  /// The first of those that suit the selected input best.
  const OpSpec& fittingOp() const;

  const Parts& parts_;
  QComboBox* box_;
  std::vector<OpSpec> builtIn_, specs_;
  std::optional<ClosedOp> closed_;  ///< the last of `specs_`
};

}  // namespace ks::ui
