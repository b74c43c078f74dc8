#include "ui/widgets/param_form.h"

#include <QComboBox>
#include <QLineEdit>

#include <nlohmann/json.hpp>
#include "kernels/core/error.h"
#include "ui/models/text.h"
#include "ui/widgets/style.h"

namespace ks::ui {
namespace {

bool isConstant(const ParamSpec& param) {
  return param.fallback && std::holds_alternative<std::string>(*param.fallback) && param.choices.empty();
}

/// Of a choice's box: the value that a run gets if none is given.
constexpr const char* kImplied = "implied";

QString nameOf(const ParamSpec& param) { return qt("param-" + param.name); }

}  // namespace

ParamForm::ParamForm() : error_(plainLabel({}, true)) {
  error_->setObjectName("param-error");
  error_->setForegroundRole(QPalette::BrightText);
  error_->hide();
  form_->setVerticalSpacing(4);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(6, 4, 2, 2);
  layout->addWidget(error_);
  layout->addLayout(form_);
  layout->addWidget(mutedLabel(tr("Several values, with spaces between, make a sweep."), true));
  layout->addStretch();
}

void ParamForm::setOp(const OpSpec& spec) {
  if (spec.name == spec_.name && toJson(spec).at("params") == toJson(spec_).at("params")) return;
  spec_ = spec;
  fill();
}

void ParamForm::setSettings(const std::string& op, const Settings& settings) {
  if (op == spec_.name && agreesWith(settings)) return;
  typed_[op].clear();
  for (const auto& [name, values] : settings) {
    QStringList words;
    for (const auto& value : values) words << qt(value);
    typed_[op][name] = words.join(' ');
  }
  if (op == spec_.name) fill();
}

void ParamForm::fill() {
  while (form_->rowCount() > 0) form_->removeRow(0);
  QWidget* previous = parentWidget();
  for (const auto& param : spec_.params) {
    QWidget* field = fieldFor(param);
    field->setObjectName(nameOf(param));
    field->setAccessibleName(qt(param.name));
    field->setToolTip(plainTip(isConstant(param)
                                   ? tr("A constant of your kernel. Each value is a build.")
                                   : tr("%1\nTakes %2.").arg(qt(param.help), qt(param.range()))));
    form_->addRow(plainLabel(qt(param.name)), field);
    setTabOrder(std::exchange(previous, field), field);
  }
  showResolved({});
  check();
}

QWidget* ParamForm::fieldFor(const ParamSpec& param) {
  const QString typed = typed_[spec_.name][param.name];
  const auto take = [this, name = param.name](const QString& text) {
    typed_[spec_.name][name] = text;
    check();
    emit edited();
  };
  if (param.type == ParamSpec::Type::Choice) {
    auto* choice = new QComboBox;
    for (const auto& name : param.choices) choice->addItem(qt(name));
    if (typed.contains(' ')) choice->addItem(typed);
    choice->setCurrentText(typed);
    connect(choice, &QComboBox::currentTextChanged, this, [take, choice](const QString& text) {
      take(text == choice->property(kImplied).toString() ? QString() : text);
    });
    return choice;
  }
  auto* edit = new QLineEdit(typed);
  edit->setClearButtonEnabled(true);
  edit->setCursorPosition(0);
  connect(edit, &QLineEdit::textChanged, this, take);
  connect(edit, &QLineEdit::returnPressed, this, &ParamForm::accepted);
  return edit;
}

void ParamForm::showResolved(const Params& params, bool captured) {
  borrowed_.clear();
  for (const auto& param : spec_.params) {
    const bool isBlank = typed_[spec_.name][param.name].isEmpty();
    const bool isResolved = isBlank && params.contains(param.name);
    const bool isBorrowed =
        isResolved && !captured && param.fallback && param.fallback != params.at(param.name);
    const bool follows = isBorrowed || (isResolved && (captured || !param.fallback));
    if (isBorrowed) borrowed_[param.name] = params.at(param.name);
    const QString implied = follows          ? qt(toString(params.at(param.name)))
                            : param.fallback ? qt(toString(*param.fallback))
                                             : QString();
    if (auto* edit = findChild<QLineEdit*>(nameOf(param))) {
      edit->setPlaceholderText(follows          ? tr("auto: %1").arg(implied)
                               : param.fallback ? implied
                                                : tr("from the input"));
    } else if (auto* choice = findChild<QComboBox*>(nameOf(param))) {
      const QSignalBlocker quiet(choice);
      // With one typed, a run does not show what the tensors brought, so every choice must be spelled out.
      choice->setProperty(kImplied, isBorrowed || (captured && !isBlank) ? QString() : implied);
      if (isBlank) choice->setCurrentText(implied);
    }
  }
}

void ParamForm::check() {
  error_->clear();
  try {
    for (const auto& [name, values] : settings()) {
      for (const auto& value : values) {
        if (const ParamSpec& param = *spec_.findParam(name); !isConstant(param)) param.parse(value);
      }
    }
  } catch (const InputError& error) {
    error_->setText(QString("⚠ %1").arg(error.what()));
  }
  error_->setVisible(!error_->text().isEmpty());
}

ParamForm::Settings ParamForm::settings() const {
  Settings settings;
  for (const auto& param : spec_.params) {
    std::vector<std::string> values;
    for (const auto& value : typed_.at(spec_.name).at(param.name).split(' ', Qt::SkipEmptyParts))
      values.push_back(value.toStdString());
    if (!values.empty()) settings.emplace_back(param.name, std::move(values));
  }
  return settings;
}

ParamForm::Settings ParamForm::shownSettings() const {
  Settings shown = settings();
  for (const auto& [name, value] : borrowed_) {
    if (std::ranges::count(shown, name, &Request::Setting::first) == 0)
      shown.push_back({name, {toString(value)}});
  }
  return shown;
}

bool ParamForm::agreesWith(const Settings& given) const {
  Settings own = given;
  std::erase_if(own,
                [&](const Request::Setting& setting) { return spec_.findParam(setting.first) == nullptr; });
  return std::ranges::is_permutation(own, settings());
}

}  // namespace ks::ui
