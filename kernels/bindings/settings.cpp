#include "kernels/bindings/settings.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace ks::bind {
namespace {

constexpr std::int64_t kMaxSize = 1 << 30;

std::string shortestText(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

Settings::Value defaultOf(const Attribute& attribute) {
  if (attribute.type == Attribute::Type::Choice) return attribute.fallback;
  const std::string_view text = attribute.fallback;
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  if (attribute.type == Attribute::Type::Real) return number;
  return static_cast<std::int64_t>(number);
}

KsParam checked(const Signature& op, const Attribute& attribute, const Settings::Value& value) {
  const std::string name = attribute.name;
  const auto* integer = std::get_if<std::int64_t>(&value);
  const auto* text = std::get_if<std::string>(&value);
  if (attribute.type == Attribute::Type::Choice) {
    const auto found = std::ranges::find(attribute.choices, text != nullptr ? *text : "");
    if (found != attribute.choices.end()) return {found - attribute.choices.begin(), 0};
    throw ArgumentError(op, name + " must be " + listed(attribute.choices) + ", not " +
                                (text != nullptr ? "'" + *text + "'" : "a number"));
  }
  if (attribute.type == Attribute::Type::Real) {
    if (text != nullptr) throw ArgumentError(op, name + " must be a number");
    const double real = integer != nullptr ? static_cast<double>(*integer) : std::get<double>(value);
    if (!(real >= attribute.min))
      throw ArgumentError(
          op, name + " must be " + shortestText(attribute.min) + " or more, not " + std::to_string(real));
    return {0, real};
  }
  if (integer == nullptr) throw ArgumentError(op, name + " must be an integer");
  const auto least = static_cast<std::int64_t>(attribute.min);
  if (*integer < least || *integer > kMaxSize)
    throw ArgumentError(
        op, name + " must be from " + std::to_string(least) + " to 2^30, not " + std::to_string(*integer));
  return {*integer, 0};
}

}  // namespace

Settings::Settings(const Signature& op) : op_(&op), values_(op.attributes.size()) {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const Attribute& attribute = op.attributes[i];
    if (attribute.fallback != nullptr) values_[i] = checked(op, attribute, defaultOf(attribute));
  }
}

void Settings::set(std::string_view name, const Value& value) {
  const auto& attributes = op_->attributes;
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  if (found == attributes.end()) {
    std::vector<std::string_view> names(attributes.size());
    std::ranges::transform(attributes, names.begin(), &Attribute::name);
    throw ArgumentError(*op_, "there is no attribute '" + std::string(name) + "'; it takes " +
                                  (names.empty() ? "none" : listed(names)));
  }
  values_[found - attributes.begin()] = checked(*op_, *found, value);
}

KsParam Settings::get(const Attribute& attribute) const {
  const auto& value = values_.at(&attribute - op_->attributes.data());
  if (!value) throw ArgumentError(*op_, attribute.name + std::string(" is not given"));
  return *value;
}

void Settings::requireAll() const {
  for (const Attribute& attribute : op_->attributes) get(attribute);
}

Element Settings::elementOf(const Port& output, Element floating) const {
  if (output.elements == Elements::Float32) return Element::Float32;
  if (output.elements == Elements::Floating) return floating;
  if (output.elements == Elements::Int32) return Element::Int32;
  if (output.elements == Elements::Int64) return Element::Int64;
  const auto indexType = std::ranges::find(op_->attributes, std::string_view("index_type"), &Attribute::name);
  if (indexType == op_->attributes.end())
    throw std::logic_error(op_->name + std::string(": its spec needs the kernel parameter index_type"));
  return indexType->choices[get(*indexType).integer] == "int64" ? Element::Int64 : Element::Int32;
}

std::string listed(const std::vector<std::string_view>& words) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i)
    text.append(i == 0 ? "" : i + 1 == words.size() ? " or " : ", ").append(words[i]);
  return text;
}

}  // namespace ks::bind
