#pragma once

#include <QFormLayout>
#include <QWidget>
#include <map>

#include "profiling/run/request.h"

namespace ks::ui {

/// An op's parameters, from its spec. A blank field means the default, and a list of values makes a sweep.
class ParamForm : public QWidget {
  Q_OBJECT

 public:
  ParamForm();

  /// What was typed for each op is remembered.
  void setOp(const OpSpec& spec);
  std::vector<Request::Setting> settings() const;

 signals:
  void accepted();

 private:
  QFormLayout* form_;
  std::string op_;
  Json shown_;
  std::map<std::string, std::map<std::string, QString>> typed_;
};

}  // namespace ks::ui
