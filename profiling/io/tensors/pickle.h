// A Python pickle, read as data. Nothing is imported or called: a call is kept as a value, with its
// arguments. Throws InputError.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ks {

class Pickle {
 public:
  /// A value's place. Values may share others, or hold themselves.
  using Id = std::uint32_t;

  struct Value {
    enum class Kind : std::uint8_t {
      None,
      Integer,
      Real,
      Text,
      Bytes,
      Sequence,
      Dictionary,
      Global,
      Call,
      Persistent
    };
    Kind kind = Kind::None;
    std::int64_t integer = 0;
    double real = 0;
    std::string_view text{};    ///< of text or bytes; a global's name
    std::string_view module{};  ///< of a global
    /// A sequence's items; a call's function, arguments and any state; a persistent id's value.
    std::vector<Id> items{};
    std::vector<Id> members{};  ///< keys and values in turn, of a dictionary or of what a call made
  };

  /// Takes one pickle off the front of `bytes`, which must outlive it.
  explicit Pickle(std::string_view& bytes);

  const Value& root() const { return values_.at(root_); }
  const std::vector<Value>& values() const { return values_; }
  const Value& operator[](Id id) const { return values_.at(id); }
  /// Throws InputError if it has no such item.
  const Value& item(const Value& value, std::size_t index) const;
  /// The name of the function that a call names, or blank.
  std::string_view callee(const Value& value) const;

 private:
  std::vector<Value> values_;
  Id root_ = 0;
};

}  // namespace ks
