#include "kernels/bindings/settings.h"

#include <algorithm>

namespace ks::bind {
namespace {

constexpr std::int64_t kMaxSize = 1 << 30;

KsParam checked(const Signature& op, const Attribute& attribute, const Settings::Value& value) {
  const std::string name = attribute.name;
  const auto* integer = std::get_if<std::int64_t>(&value);
  const auto* text = std::get_if<std::string>(&value);
  if (attribute.type == Attribute::Type::Choice) {
    const auto found = std::ranges::find(attribute.choices, text != nullptr ? *text : "");
    if (found != attribute.choices.end()) return {found - attribute.choices.begin(), 0};
    throw Refusal(op, name + " must be " + listed(attribute.choices) + ", not " +
                          (text != nullptr ? "'" + *text + "'" : "a number"));
  }
  if (attribute.type == Attribute::Type::Real) {
    if (text != nullptr) throw Refusal(op, name + " must be a number");
    const double real = integer != nullptr ? static_cast<double>(*integer) : std::get<double>(value);
    if (!(real >= 0)) throw Refusal(op, name + " must be 0 or more, not " + std::to_string(real));
    return {0, real};
  }
  if (integer == nullptr) throw Refusal(op, name + " must be an integer");
  const int least = attribute.axis.empty() ? 0 : 1;
  if (*integer < least || *integer > kMaxSize)
    throw Refusal(
        op, name + " must be from " + std::to_string(least) + " to 2^30, not " + std::to_string(*integer));
  return {*integer, 0};
}

}  // namespace

Settings::Settings(const Signature& op) : op_(&op), values_(op.attributes.size()) {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const Attribute& attribute = op.attributes[i];
    if (attribute.fallback != nullptr)
      values_[i] = KsParam{attribute.choices.empty() ? std::stol(attribute.fallback) : 0, 0};
  }
}

void Settings::set(std::string_view name, const Value& value) {
  const auto& attributes = op_->attributes;
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  if (found == attributes.end()) {
    std::vector<std::string_view> names(attributes.size());
    std::ranges::transform(attributes, names.begin(), &Attribute::name);
    throw Refusal(*op_, "there is no attribute '" + std::string(name) + "'; it takes " +
                            (names.empty() ? "none" : listed(names)));
  }
  values_[found - attributes.begin()] = checked(*op_, *found, value);
}

KsParam Settings::get(const Attribute& attribute) const {
  const auto& value = values_.at(&attribute - op_->attributes.data());
  if (!value) throw Refusal(*op_, attribute.name + std::string(" is not given"));
  return *value;
}

void Settings::requireAll() const {
  for (const Attribute& attribute : op_->attributes) get(attribute);
}

Element Settings::elementOf(const Port& output, Element floating) const {
  if (output.elements == Elements::Float32) return Element::Float32;
  if (output.elements == Elements::Floating) return floating;
  const auto indexType = std::ranges::find(op_->attributes, std::string_view("index_type"), &Attribute::name);
  return get(*indexType).integer == 0 ? Element::Int64 : Element::Int32;
}

std::string listed(const std::vector<std::string_view>& words) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i)
    text.append(i == 0 ? "" : i + 1 == words.size() ? " or " : ", ").append(words[i]);
  return text;
}

}  // namespace ks::bind
