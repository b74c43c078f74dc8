#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kernels/core/json.h"
#include "kernels/core/port.h"

namespace ks {

inline constexpr std::string_view kReference = "reference";
/// The variant that is a Python reference, or a built-in op written in PyTorch, under torch.compile.
inline constexpr const char* kTorchCompile = "torch.compile";
/// The variant that is a built-in op written in PyTorch, in eager mode.
inline constexpr const char* kTorchEager = "torch.eager";
inline bool isInPyTorch(std::string_view variant) {
  return variant == kTorchEager || variant == kTorchCompile;
}
/// The kind of input of a user's op, which makes its own tensors unless it is given captured ones.
inline constexpr const char* kGenerated = "generated";

using ParamValue = std::variant<std::int64_t, double, std::string>;
using Params = std::map<std::string, ParamValue>;

std::string toString(const ParamValue& value);
/// "samples=512, start=0"
std::string toString(const Params& params);
Json toJson(const Params& params);
Params paramsFromJson(const Json& json);
inline std::int64_t integerParam(const Params& params, const std::string& name) {
  return std::get<std::int64_t>(params.at(name));
}

inline double realParam(const Params& params, const std::string& name) {
  return std::get<double>(params.at(name));
}

/// The value of a sum of products of numbers and names, such as "9*B*N*S". None if a name is not among
/// `sizes`, or the text is no such sum.
std::optional<double> evaluateFormula(std::string formula, const Axes& sizes);

struct ParamSpec {
  enum class Type : std::uint8_t { Integer, Real, Choice };
  enum class Role : std::uint8_t {
    Kernel,  ///< an argument of the op: a kernel reads it, or it sets an output's size or dtype
    Input,   ///< it only says how the workbench makes the op's inputs
  };
  /// How a count or an index relates to the points in a cloud. Size sweeps and shrinking keep to it.
  enum class Limit : std::uint8_t { None, AtMostPoints, BelowPoints };

  std::string name;
  std::string help;
  Type type = Type::Integer;
  double min = 0;
  double max = 0;
  std::vector<std::string> choices;
  std::optional<ParamValue> fallback;  ///< none: the default follows the input
  Role role = Role::Kernel;
  std::string axis{};  ///< the named axis whose length it is, if any
  Limit limit = Limit::None;
  /// Other libraries' names for it, in lower case. A captured scalar with such a name sets it.
  std::vector<std::string> aliases{};

  /// The points that a cloud needs beyond this parameter's value, if it has a limit.
  std::int64_t sparePoints() const { return limit == Limit::BelowPoints ? 1 : 0; }
  /// Throws InputError, naming the parameter and what it accepts.
  ParamValue parse(std::string_view text) const;
  /// "1 to 8", "int64 or int32"
  std::string range() const;
};

/// The kind of device that a variant runs on. `Any` runs on whichever is chosen, as the reference does.
enum class DeviceKind : std::uint8_t { Any, Cpu, Cuda };

struct VariantSpec {
  std::string name;
  DeviceKind device = DeviceKind::Any;
  std::string help;
  std::string unavailable;  ///< why it cannot run on this machine; empty if it can
  std::string file{};       ///< the source file of a user's variant
};

/// One quantity of an op whose kind of picture is "maps".
struct MapSpec {
  std::string name;
  std::string title;
  std::string unit;
  std::string layers;  ///< what its layers are, such as "head"
  /// "value"; "size", which counts from zero; "log", for sizes that span decades; or "overlay", drawn over
  /// the image.
  std::string style;
};

/// An op as data. Forms, help, the shared tests and the views all follow from it.
struct OpSpec {
  std::string name;
  std::string title;
  std::string input;   ///< the kind of input that it runs on: "cloud", "pair" or "generated"
  std::string view;    ///< the kind of picture that shows its result
  int place = 0;       ///< ops are listed in rising order of this
  bool exact = false;  ///< built-in variants match the reference bit for bit
  std::vector<PortSpec> inputs;
  std::vector<PortSpec> outputs;
  std::vector<ParamSpec> params;
  std::vector<VariantSpec> variants;
  std::vector<std::string> workloads;  ///< the names of its standard workloads
  std::vector<std::string> stages;     ///< of an op that chains others; each is also timed alone
  std::vector<MapSpec> maps;
  /// The FLOP count of its textbook algorithm, as a sum of products of numbers, axes and parameters, such as
  /// "9*B*N*S". Empty if the spec gives none.
  std::string operations{};
  /// A description of each figure that Op::metrics reports about an output, by its name.
  std::map<std::string, std::string> metrics{};

  std::optional<double> countOperations(const Axes& sizes) const {
    return evaluateFormula(operations, sizes);
  }
  /// Whether it comes from a user's folder, problem file or program.
  bool isUsers() const { return input == kGenerated || (!variants.empty() && !variants[0].file.empty()); }
  /// Whether the variant is this built-in op written in PyTorch. That is tuned for usual inputs, and is not
  /// under test.
  bool shipsInPyTorch(std::string_view variant) const { return isInPyTorch(variant) && !isUsers(); }
  /// The outputs that come before the counts.
  std::size_t returnedOutputs() const;
  const ParamSpec* findParam(std::string_view wanted) const;
  const VariantSpec* findVariant(std::string_view wanted) const;
  /// The lengths of the axes that these parameters set.
  Axes axesSetBy(const Params& values) const;
  /// `given`, plus the fixed defaults of the parameters that it lacks.
  Params withDefaults(Params given) const;
};

Json toJson(const OpSpec& spec);
OpSpec specFromJson(const Json& json);
/// Throws InputError, listing the ops there are.
const OpSpec& findSpec(const std::vector<OpSpec>& specs, std::string_view name);

}  // namespace ks
