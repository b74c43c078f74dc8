#pragma once

#include <QFormLayout>
#include <QLabel>
#include <map>

#include "profiling/model/request.h"

namespace ks::ui {

/// An op's parameters, from its spec. A blank field means the default, and a list of values makes a sweep.
class ParamForm : public QWidget {
  Q_OBJECT

 public:
  using Settings = std::vector<Request::Setting>;

  ParamForm();

  /// What was typed for each op is remembered.
  void setOp(const OpSpec& spec);
  /// In the place of what was typed for that op.
  void setSettings(const std::string& op, const Settings& settings);
  /// Shows in the blank fields what they came to in a run. Tensors may replace any default: `captured` says
  /// that a new run would be on the same ones.
  void showResolved(const Params& params, bool captured = false);
  /// What is typed.
  Settings settings() const;
  /// With those too that are shown in a default's place, and that a new run would not come to by itself.
  Settings shownSettings() const;
  /// Whether those of them that the op has are what is typed.
  bool agreesWith(const Settings& given) const;
  bool isValid() const { return error_->isHidden(); }

 signals:
  /// By the user.
  void edited();
  void accepted();

 private:
  void fill();
  QWidget* fieldFor(const ParamSpec& param);
  void check();

  QFormLayout* form_ = new QFormLayout;
  QLabel* error_;
  OpSpec spec_;
  std::map<std::string, std::map<std::string, QString>> typed_;
  Params borrowed_;
};

}  // namespace ks::ui
