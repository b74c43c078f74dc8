// An op's inputs and outputs, with their axes and dtypes.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/array.h"

namespace ks {

/// The lengths of axes, by their names in the ports' shapes.
using Axes = std::map<std::string, double>;

struct Axis {
  enum class Kind : std::uint8_t {
    Fixed,    ///< a number, such as 3
    Named,    ///< such as N; it has the same length in every port that has it
    Derived,  ///< an expression such as heads*C or H/8, which the op itself checks
  };

  std::string name;  ///< as the spec writes it
  Kind kind = Kind::Named;
  std::int64_t length = 0;  ///< of a fixed axis

  bool isFixed() const { return kind == Kind::Fixed; }
  bool isNamed() const { return kind == Kind::Named; }
};

struct PortSpec {
  std::string name;
  std::vector<Axis> axes;
  std::vector<DType> dtypes;  ///< those that it accepts; never empty
  std::string remark{};       ///< what follows the dtypes in the spec, such as "squared"
  bool optional = false;
  /// The reference reads this port's values on the host, and would otherwise wait for the GPU to do so.
  bool hostForReference = false;
  /// Other libraries' names for it, in lower case. A captured tensor with such a name is bound to it.
  std::vector<std::string> aliases{};
  /// The part of the cloud or pair that an input of a user's op takes, such as "points"; empty if it is
  /// generated.
  std::string source{};
  /// It is an output [1] int64 that holds the length of the data-dependent axis of the same name. Such ports
  /// come last, and a function of tensors does not return them.
  bool isCount = false;

  /// Reads a spec's notation, "[B,S,K] int64 or int32". Throws InputError.
  static PortSpec parse(std::string name, std::string_view notation);
  /// The inverse of `parse`.
  std::string notation() const;

  bool accepts(DType dtype) const;
  /// Whether it holds indices, which may be int64 or int32.
  bool holdsIndices() const { return accepts(DType::Int64) && accepts(DType::Int32); }
  std::optional<std::size_t> findAxis(std::string_view wanted) const;
  bool hasAxis(std::string_view wanted) const { return findAxis(wanted).has_value(); }
  /// Whether its first axis is B.
  bool isBatched() const { return !axes.empty() && axes[0].name == "B"; }
  /// An axis that is neither fixed nor among `lengths` counts as 1.
  double elements(const Axes& lengths) const;
};

}  // namespace ks
