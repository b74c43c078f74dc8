#include "profiling/user_code/op_spec.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <regex>
#include <set>

#include "kernels/core/error.h"
#include "kernels/core/pictures/map_arrays.h"
#include "kernels/include/kernelscope.h"
#include "profiling/io/facts.h"

namespace ks {
namespace {

constexpr double kMaxSize = 1 << 30;

// What a key's value must be.
struct Expected {
  const char* words;
  bool (Json::*holds)() const noexcept;
};
constexpr Expected kText{"text, in quotes", &Json::is_string};
constexpr Expected kNumber{"a number, without quotes", &Json::is_number};
constexpr Expected kList{"a list, in square brackets", &Json::is_array};
constexpr Expected kObject{"an object, in braces", &Json::is_object};
constexpr Expected kBoolean{"true or false", &Json::is_boolean};
constexpr Expected kValue{"a number or a choice", &Json::is_primitive};

using Keys = std::vector<std::pair<std::string, Expected>>;

void requireValue(const Json& value, const std::string& key, const std::string& what,
                  const Expected& expected) {
  if (value.is_null() || !(value.*expected.holds)())
    throw InputError(
        fmt::format("'{}' of {} must be {}, not {}", key, what, expected.words, dump(value).substr(0, 60)));
}

// "the parameter 'rows'", or "each parameter" where it has no name.
std::string called(const Json& object, const std::string& kind) {
  const bool named = object.is_object() && object.value("name", Json()).is_string();
  return named ? fmt::format("the {} '{}'", kind, object["name"].get<std::string>()) : "each " + kind;
}

void requireKeys(const Json& object, const std::string& what, const Keys& needed, const Keys& optional) {
  if (!object.is_object()) throw InputError(what + " must be an object, in braces");
  Keys all = needed;
  all.insert(all.end(), optional.begin(), optional.end());
  for (const auto& [key, expected] : needed) {
    if (!object.contains(key))
      throw InputError(fmt::format("{} needs a '{}', which is {}", what, key, expected.words));
  }
  for (const auto& [key, value] : object.items()) {
    const auto known = std::ranges::find(all, key, &Keys::value_type::first);
    if (known == all.end())
      throw InputError(fmt::format("{} has '{}', which is none of {}", what, key,
                                   fmt::join(all | std::views::keys, ", ")));
    requireValue(value, key, what, known->second);
  }
}

std::string identifierIn(const Json& object) {
  std::string name = object.at("name");
  if (name.size() > 64 || !std::regex_match(name, std::regex("[A-Za-z_]\\w*")))
    throw InputError(fmt::format("the name '{}' must be letters, digits and underscores", name));
  return name;
}

ParamSpec paramOf(const Json& json) {
  const std::string what = called(json, "parameter");
  requireKeys(json, what, {{"name", kText}, {"default", kValue}},
              {{"type", kText}, {"min", kNumber}, {"max", kNumber}, {"choices", kList}, {"help", kText}});
  const Json& fallback = json.at("default");
  const std::string type = json.value("type", json.contains("choices") && fallback.is_string()
                                                  ? "choice"
                                                  : (fallback.is_number_integer() ? "integer" : "real"));
  if (type != "integer" && type != "real" && type != "choice")
    throw InputError(fmt::format("'type' of {} must be integer, real or choice, not '{}'", what, type));
  if (!json.contains("type") && type != "choice")
    requireValue(fallback, "default", what,
                 {"a number without quotes, or text that is among its 'choices'", &Json::is_number});
  if (type == "choice" && json.value("choices", Json::array()).empty())
    throw InputError(what + " needs 'choices', which is a list of texts");
  for (const auto& choice : json.value("choices", Json::array()))
    requireValue(choice, "choices", what, {"a list of texts, each in quotes", &Json::is_string});
  using Type = ParamSpec::Type;
  const double reach = type == "real" ? 1e30 : kMaxSize;
  ParamSpec param{identifierIn(json),
                  json.value("help", ""),
                  type == "choice" ? Type::Choice : (type == "real" ? Type::Real : Type::Integer),
                  json.value("min", -reach),
                  json.value("max", reach),
                  json.value("choices", std::vector<std::string>()),
                  {}};
  if (param.min > param.max) throw InputError(fmt::format("'min' of {} is above its 'max'", what));
  try {
    param.fallback = param.parse(fallback.is_string() ? fallback.get<std::string>() : dump(fallback));
  } catch (const InputError&) {
    throw InputError(fmt::format("'default' of {} must be {}, not {}", what, param.range(), dump(fallback)));
  }
  return param;
}

PortSpec portOf(const Json& json) {
  const std::string name = identifierIn(json);
  const std::string shape = json.at("shape");
  if (shape.size() > 200 || !std::regex_match(shape, std::regex(R"(\[ *\w+( *, *\w+)* *\] +\w+)")))
    throw InputError(
        fmt::format("the shape of '{}' must look like \"[rows,3] float32\", not \"{}\"", name, shape));
  PortSpec port = PortSpec::parse(name, shape);
  if (const DType dtype = typeOf(port); info(dtype).code == KS_TYPE_UINT || dtype == DType::Float64)
    throw InputError(fmt::format("'{}' must be float32, float16, bfloat16, int32 or int64", port.name));
  port.source = json.value("from", "");
  if (port.source == port_source::kFeatures) port.aliases = {port.source};
  return port;
}

// The kind of input that the op runs on, from the sources of its ports.
std::string inputKindOf(const OpSpec& spec) {
  std::set<std::string> kinds;
  for (const PortSpec& port : spec.inputs) {
    if (port.source.empty()) continue;
    const bool isOfCloud = port.source == port_source::kPoints || port.source == port_source::kFeatures;
    if (!isOfCloud && port.source != port_source::kLeft && port.source != port_source::kRight)
      throw InputError(
          fmt::format("'from' of the input '{}' must be points, features, left or right, not '{}'", port.name,
                      port.source));
    kinds.insert(isOfCloud ? kCloud : kPair);
    dataAxesOf(spec, port);
  }
  if (kinds.size() > 1)
    throw InputError("the op's inputs may come from a cloud or from a pair, but not from both");
  return kinds.empty() ? kGenerated : *kinds.begin();
}

bool followsInput(const OpSpec& spec, const Json& name) {
  return name.is_string() && std::ranges::any_of(spec.inputs, [&](const PortSpec& port) {
           return !port.source.empty() && port.hasAxis(name.get<std::string>());
         });
}

// A size of the cloud or pair is a parameter even where the spec does not list it, and its default is the
// input's.
void readParams(const Json& list, OpSpec& spec) {
  for (Json json : list) {
    const bool follows = json.is_object() && followsInput(spec, json.value("name", Json()));
    if (follows) json["default"] = json.value("min", json.value("max", Json(1)));
    spec.params.push_back(paramOf(json));
    if (follows) spec.params.back().fallback.reset();
  }
  for (const PortSpec& port : spec.inputs) {
    for (const Axis& axis : port.axes) {
      if (!port.source.empty() && axis.isNamed() && spec.findParam(axis.name) == nullptr)
        spec.params.push_back({axis.name,
                               fmt::format("A size of '{}'. The default is the input's.", port.name),
                               ParamSpec::Type::Integer,
                               1,
                               kMaxSize,
                               {},
                               {}});
    }
  }
}

void bindAxesToParams(const PortSpec& port, OpFolder& op, bool isInput) {
  OpSpec& spec = op.spec;
  const auto dependsOnData = [&](const Axis& axis) { return !isInput && op.upperBounds.contains(axis.name); };
  if (std::ranges::count_if(port.axes, dependsOnData) > 1)
    throw InputError(fmt::format("only one axis of '{}' may depend on the data", port.name));
  for (const Axis& axis : port.axes) {
    if (axis.isFixed() || dependsOnData(axis)) continue;
    const auto size = std::ranges::find(spec.params, axis.name, &ParamSpec::name);
    if (size == spec.params.end() || size->type != ParamSpec::Type::Integer)
      throw InputError(
          fmt::format("'{}' has the axis {}, which is neither a size nor a whole-number parameter{}",
                      port.name, axis.name, isInput ? "" : ", nor listed under 'data_dependent'"));
    size->min = std::max(size->min, 1.0);
    size->axis = axis.name;
    if (isInput) size->role = ParamSpec::Role::Input;
  }
}

Fill fillOf(const Json& json, const PortSpec& port, const OpSpec& spec) {
  const bool uniform = json.contains("uniform");
  const bool isGiven = uniform || json.contains("normal");
  if (!isGiven && !port.source.empty())
    return port.source == port_source::kPoints ? Fill{false, -2.0, 2.0} : Fill{false, 0.0, 1.0};
  if (!uniform && info(typeOf(port)).code == KS_TYPE_INT)
    throw InputError(fmt::format("'{}' holds integers, and so needs \"uniform\": [low, high]", port.name));
  const Json pair = json.value(uniform ? "uniform" : "normal", Json::array({0, 1}));
  const auto numberOf = [&](const Json& value) -> ParamValue {
    if (value.is_number()) return value.get<double>();
    const ParamSpec* param = value.is_string() ? spec.findParam(value.get<std::string>()) : nullptr;
    if (param == nullptr || param->type == ParamSpec::Type::Choice)
      throw InputError(fmt::format("'{}' is filled by {}, which is neither a number nor a parameter",
                                   port.name, dump(value)));
    return param->name;
  };
  if (!pair.is_array() || pair.size() != 2)
    throw InputError(fmt::format("'{}' must be filled by a list of two numbers", port.name));
  return {!uniform, numberOf(pair[0]), numberOf(pair[1]), isGiven};
}

void requireFormula(const std::string& what, const std::string& formula, const OpSpec& spec) {
  Axes sizes;
  for (const ParamSpec& param : spec.params) {
    if (param.type == ParamSpec::Type::Integer) sizes[param.name] = 1;
  }
  if (!evaluateFormula(formula, sizes))
    throw InputError(fmt::format(
        "{} must be a sum of products of numbers and whole-number parameters, not '{}'", what, formula));
}

void readOutputs(const Json& json, OpFolder& op) {
  OpSpec& spec = op.spec;
  const Json bounds = json.value("data_dependent", Json::object());
  for (const auto& [axis, bound] : bounds.items()) {
    op.upperBounds[axis] = bound.is_string() ? bound.get<std::string>() : dump(bound);
    requireFormula("the upper bound of " + axis, op.upperBounds[axis], spec);
  }
  std::vector<OutputKeys> keys;
  for (const auto& output : json.at("outputs")) {
    requireKeys(output, called(output, "output"), {{"name", kText}, {"shape", kText}},
                {{"draw", kText}, {"indexes", kText}});
    const PortSpec& port = spec.outputs.emplace_back(portOf(output));
    bindAxesToParams(port, op, /*isInput=*/false);
    keys.push_back({output.value("draw", ""), output.value("indexes", "")});
    const bool isPlace = keys.back().draw.starts_with("arg");
    spec.maps.push_back(
        {port.name, isPlace ? keys.back().draw + " of " + port.name : port.name, "", "item", "value"});
  }
  for (const auto& [axis, bound] : bounds.items()) {
    if (std::ranges::none_of(spec.outputs, [&](const PortSpec& port) { return port.hasAxis(axis); }))
      throw InputError(fmt::format("'data_dependent' lists {}, which is no axis of an output", axis));
    spec.outputs.emplace_back(PortSpec::parse(axis, "[1] int64")).isCount = true;
  }
  std::vector<std::string> anyOrder;
  for (const auto& axis : json.value("any_order", Json::array())) {
    requireValue(axis, "any_order", "the op", {"a list of axes, each in quotes", &Json::is_string});
    anyOrder.push_back(axis);
  }
  op.roles = rolesOfOutputs(spec, keys, anyOrder);
}

void requireDistinctNames(const OpSpec& spec) {
  std::set<std::string> names;
  const auto claim = [&](const auto& list) {
    for (const auto& each : list) {
      if (!names.insert(each.name).second)
        throw InputError(fmt::format("the name '{}' is used twice", each.name));
    }
  };
  claim(spec.params);
  claim(spec.inputs);
  claim(spec.outputs);
}

}  // namespace

void readOpSpec(const Json& json, OpFolder& op) {
  requireKeys(json, "the op", {{"name", kText}, {"inputs", kList}, {"outputs", kList}},
              {{"title", kText},
               {"params", kList},
               {"tolerance", kNumber},
               {"reads_all", kBoolean},
               {"operations", kText},
               {"data_dependent", kObject},
               {"any_order", kList}});
  OpSpec& spec = op.spec;
  spec.name = identifierIn(json);
  spec.title = json.value("title", spec.name);
  spec.view = MapArrays::kSpecView;
  for (const auto& input : json.at("inputs")) {
    requireKeys(input, called(input, "input"), {{"name", kText}, {"shape", kText}},
                {{"normal", kList}, {"uniform", kList}, {"from", kText}});
    spec.inputs.push_back(portOf(input));
  }
  spec.input = inputKindOf(spec);
  readParams(json.value("params", Json::array()), spec);
  for (const auto& input : json.at("inputs")) {
    const PortSpec& port = spec.inputs[op.fills.size()];
    bindAxesToParams(port, op, /*isInput=*/true);
    op.fills.push_back(fillOf(input, port, spec));
  }
  readOutputs(json, op);
  requireDistinctNames(spec);
  if (spec.inputs.empty() || spec.outputs.empty())
    throw InputError("the op needs at least one input and one output");
  op.tolerance = json.value("tolerance", 0.0);
  if (op.tolerance < 0) throw InputError("'tolerance' of the op is negative, and must be 0 or more");
  spec.operations = json.value("operations", "");
  if (!spec.operations.empty()) requireFormula("operations", spec.operations, spec);
  op.readsAll = json.value("reads_all", false);
  spec.variants = {{std::string(kReference), DeviceKind::Any, "your reference", ""}};
}

}  // namespace ks
