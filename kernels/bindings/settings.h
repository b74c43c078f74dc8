#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <variant>

#include "kernels/bindings/signature.h"
#include "kernels/include/kernelscope.h"

namespace ks::bind {

/// The caller's tensors or attributes are at fault. The message names the op and the cause.
class ArgumentError : public std::invalid_argument {
 public:
  ArgumentError(const Signature& op, const std::string& why)
      : std::invalid_argument(op.name + (": " + why)) {}
};

/// An op with the values of its attributes. Everything throws ArgumentError.
class Settings {
 public:
  using Value = std::variant<std::int64_t, double, std::string>;

  explicit Settings(const Signature& op);

  void set(std::string_view name, const Value& value);
  /// A choice is the index of its value.
  KsParam get(const Attribute& attribute) const;
  void requireAll() const;
  /// Of an output, in a call whose first Floating input is `floating`.
  Element elementOf(const Port& output, Element floating) const;
  const Signature& op() const { return *op_; }

 private:
  const Signature* op_;
  std::vector<std::optional<KsParam>> values_;
};

/// "a, b or c"
std::string listed(const std::vector<std::string_view>& words);

}  // namespace ks::bind
