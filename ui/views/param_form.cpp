#include "ui/views/param_form.h"

#include <QComboBox>
#include <QLineEdit>

#include "ui/models/text.h"
#include "ui/views/style.h"

namespace ks::ui {

ParamForm::ParamForm() : form_(new QFormLayout(this)) { form_->setContentsMargins({}); }

void ParamForm::setOp(const OpSpec& spec) {
  if (toJson(spec).at("params") == shown_ && spec.name == op_) return;
  op_ = spec.name;
  shown_ = toJson(spec).at("params");
  while (form_->rowCount() > 0) form_->removeRow(0);
  for (const auto& param : spec.params) {
    QString& typed = typed_[op_][param.name];
    const auto remember = [&typed](const QString& text) { typed = text; };
    const QString fallback = param.fallback ? qt(toString(*param.fallback)) : tr("from the input");
    QWidget* field = nullptr;
    if (param.type == ParamSpec::Type::Choice) {
      auto* choice = new QComboBox;
      for (const auto& name : param.choices) choice->addItem(qt(name));
      choice->setCurrentText(typed.isEmpty() ? fallback : typed);
      connect(choice, &QComboBox::currentTextChanged, this, remember);
      field = choice;
    } else {
      auto* edit = new QLineEdit(typed);
      edit->setPlaceholderText(fallback);
      edit->setClearButtonEnabled(true);
      connect(edit, &QLineEdit::textChanged, this, remember);
      connect(edit, &QLineEdit::returnPressed, this, &ParamForm::accepted);
      field = edit;
    }
    field->setObjectName(qt("param-" + param.name));
    field->setAccessibleName(qt(param.name));
    const bool isConstant =
        param.fallback && std::holds_alternative<std::string>(*param.fallback) && param.choices.empty();
    field->setToolTip(plainTip(isConstant ? tr("A constant of your kernel. Each value is a build.")
                                          : qt(param.help + "\nTakes " + param.range() + ".")));
    form_->addRow(plainLabel(qt(param.name)), field);
  }
}

std::vector<Request::Setting> ParamForm::settings() const {
  std::vector<Request::Setting> settings;
  for (const auto& param : shown_) {
    const std::string name = param.at("name");
    const QString& text = typed_.at(op_).at(name);
    std::vector<std::string> values;
    for (const auto& value : text.split(' ', Qt::SkipEmptyParts)) values.push_back(value.toStdString());
    if (!values.empty()) settings.emplace_back(name, std::move(values));
  }
  return settings;
}

}  // namespace ks::ui
