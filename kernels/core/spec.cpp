#include "kernels/core/spec.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <nlohmann/json.hpp>
#include <sstream>

#include "kernels/core/error.h"

namespace ks {
namespace {

constexpr std::array kDeviceNames{"any", "cpu", "cuda"};

DeviceKind parseDeviceKind(const std::string& name) {
  const auto* found = std::ranges::find(kDeviceNames, name);
  if (found == kDeviceNames.end())
    throw InputError(fmt::format("a variant's device must be any, cpu or cuda, not '{}'", name));
  return static_cast<DeviceKind>(found - kDeviceNames.begin());
}

constexpr std::array<std::string_view, 3> kTypeNames{"integer", "real", "choice"};
constexpr std::array<std::string_view, 2> kRoleNames{"kernel", "input"};
constexpr std::array<std::string_view, 3> kLimitNames{"", "<= points", "< points"};

template <class T>
const T* findNamed(const std::vector<T>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &T::name);
  return found == items.end() ? nullptr : &*found;
}

template <class T>
std::optional<ParamValue> parseWithin(std::string_view text, double min, double max) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool within = static_cast<double>(value) >= min && static_cast<double>(value) <= max;
  if (error != std::errc() || end != text.data() + text.size() || !within) return std::nullopt;
  return value;
}

Json valueToJson(const ParamValue& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

ParamValue valueFromJson(const Json& json) {
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  return json.get<std::string>();
}

Json portsToJson(const std::vector<PortSpec>& ports) {
  Json list = Json::array();
  for (const auto& port : ports) {
    list.push_back({{"name", port.name},
                    {"shape", port.notation()},
                    {"optional", port.optional},
                    {"host_for_reference", port.hostForReference}});
    if (!port.aliases.empty()) list.back()["aliases"] = port.aliases;
    if (!port.source.empty()) list.back()["from"] = port.source;
    if (port.isCount) list.back()["is_count"] = true;
  }
  return list;
}

std::vector<PortSpec> portsFromJson(const Json& list) {
  std::vector<PortSpec> ports;
  for (const auto& json : list) {
    PortSpec& port =
        ports.emplace_back(PortSpec::parse(json.at("name"), json.at("shape").get<std::string>()));
    port.optional = json.value("optional", false);
    port.hostForReference = json.value("host_for_reference", false);
    port.aliases = json.value("aliases", std::vector<std::string>());
    port.source = json.value("from", "");
    port.isCount = json.value("is_count", false);
  }
  return ports;
}

Json paramToJson(const ParamSpec& param) {
  Json json{{"name", param.name}, {"type", kTypeNames.at(static_cast<std::size_t>(param.type))}};
  if (param.type == ParamSpec::Type::Choice) {
    json["choices"] = param.choices;
  } else if (param.type == ParamSpec::Type::Integer) {
    json["min"] = static_cast<std::int64_t>(param.min);
    json["max"] = static_cast<std::int64_t>(param.max);
  } else {
    json["min"] = param.min;
    json["max"] = param.max;
  }
  json["default"] = param.fallback ? valueToJson(*param.fallback) : Json();
  json["help"] = param.help;
  json["role"] = kRoleNames.at(static_cast<std::size_t>(param.role));
  if (!param.axis.empty()) json["axis"] = param.axis;
  if (param.limit != ParamSpec::Limit::None)
    json["limit"] = kLimitNames.at(static_cast<std::size_t>(param.limit));
  if (!param.aliases.empty()) json["aliases"] = param.aliases;
  return json;
}

// The enumerator that a parameter's `key` names, or the first one if it has no such key.
template <class Enum>
Enum enumeratorIn(const Json& param, const char* key, std::span<const std::string_view> names) {
  const std::string name = param.value(key, std::string(names[0]));
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw InputError(
        fmt::format("parameter {} has the unknown {} '{}'", param.at("name").get<std::string>(), key, name));
  return static_cast<Enum>(found - names.begin());
}

ParamSpec paramFromJson(const Json& json) {
  ParamSpec param;
  param.name = json.at("name");
  param.help = json.at("help");
  param.type = enumeratorIn<ParamSpec::Type>(json, "type", kTypeNames);
  param.role = enumeratorIn<ParamSpec::Role>(json, "role", kRoleNames);
  param.limit = enumeratorIn<ParamSpec::Limit>(json, "limit", kLimitNames);
  param.axis = json.value("axis", "");
  param.aliases = json.value("aliases", std::vector<std::string>());
  param.min = json.value("min", 0.0);
  param.max = json.value("max", 0.0);
  param.choices = json.value("choices", std::vector<std::string>());
  if (const auto fallback = json.value("default", Json()); !fallback.is_null()) {
    param.fallback = param.type == ParamSpec::Type::Real ? fallback.get<double>() : valueFromJson(fallback);
  }
  return param;
}

}  // namespace

std::string toString(const ParamValue& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::string toString(const Params& params) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : params) parts.push_back(name + "=" + toString(value));
  return fmt::format("{}", fmt::join(parts, ", "));
}

Json toJson(const Params& params) {
  Json json = Json::object();
  for (const auto& [name, value] : params) json[name] = valueToJson(value);
  return json;
}

Params paramsFromJson(const Json& json) {
  Params params;
  for (const auto& [name, value] : json.items()) params[name] = valueFromJson(value);
  return params;
}

std::string ParamSpec::range() const {
  if (type == Type::Choice) return fmt::format("{}", fmt::join(choices, " or "));
  return fmt::format("{} from {} to {}", type == Type::Integer ? "a whole number" : "a number", min, max);
}

ParamValue ParamSpec::parse(std::string_view text) const {
  std::optional<ParamValue> value;
  if (type == Type::Integer) {
    value = parseWithin<std::int64_t>(text, min, max);
  } else if (type == Type::Real) {
    value = parseWithin<double>(text, min, max);
  } else if (std::ranges::find(choices, text) != choices.end()) {
    value = std::string(text);
  }
  if (!value) throw InputError(fmt::format("{} must be {}, not '{}'", name, range(), text));
  return *value;
}

const ParamSpec* OpSpec::findParam(std::string_view wanted) const { return findNamed(params, wanted); }

const VariantSpec* OpSpec::findVariant(std::string_view wanted) const { return findNamed(variants, wanted); }

std::size_t OpSpec::returnedOutputs() const { return std::ranges::count(outputs, false, &PortSpec::isCount); }

std::optional<double> evaluateFormula(std::string formula, const Axes& sizes) {
  std::erase(formula, ' ');
  double sum = 0;
  std::istringstream terms(formula + "+");
  for (std::string term; std::getline(terms, term, '+');) {
    double product = 1;
    std::istringstream factors(term + "*");
    for (std::string factor; std::getline(factors, factor, '*');) {
      const auto number = parseWithin<double>(factor, 0, 1e18);
      if (!number && !sizes.contains(factor)) return {};
      product *= number ? std::get<double>(*number) : sizes.at(factor);
    }
    sum += product;
  }
  return sum;
}

Axes OpSpec::axesSetBy(const Params& values) const {
  Axes axes;
  for (const ParamSpec& param : params) {
    if (!param.axis.empty() && values.contains(param.name))
      axes[param.axis] = static_cast<double>(integerParam(values, param.name));
  }
  return axes;
}

Params OpSpec::withDefaults(Params given) const {
  for (const auto& param : params) {
    if (param.fallback) given.try_emplace(param.name, *param.fallback);
  }
  return given;
}

Json toJson(const OpSpec& spec) {
  Json params = Json::array();
  for (const auto& param : spec.params) params.push_back(paramToJson(param));
  Json variants = Json::array();
  for (const auto& variant : spec.variants) {
    variants.push_back({{"name", variant.name},
                        {"device", kDeviceNames.at(static_cast<std::size_t>(variant.device))},
                        {"available", variant.unavailable.empty()},
                        {"reason", variant.unavailable},
                        {"help", variant.help},
                        {"file", variant.file}});
  }
  Json maps = Json::array();
  for (const auto& [name, title, unit, layers, style] : spec.maps)
    maps.push_back({{"name", name}, {"title", title}, {"unit", unit}, {"layers", layers}, {"style", style}});
  return {{"name", spec.name},
          {"title", spec.title},
          {"input", spec.input},
          {"view", spec.view},
          {"place", spec.place},
          {"exact", spec.exact},
          {"inputs", portsToJson(spec.inputs)},
          {"outputs", portsToJson(spec.outputs)},
          {"params", params},
          {"variants", variants},
          {"workloads", spec.workloads},
          {"stages", spec.stages},
          {"maps", maps},
          {"metrics", spec.metrics},
          {"operations", spec.operations}};
}

OpSpec specFromJson(const Json& json) {
  OpSpec spec;
  spec.name = json.at("name");
  spec.title = json.at("title");
  spec.input = json.at("input");
  spec.view = json.at("view");
  spec.place = json.value("place", 0);
  spec.operations = json.value("operations", "");
  spec.exact = json.value("exact", false);
  spec.inputs = portsFromJson(json.at("inputs"));
  spec.outputs = portsFromJson(json.at("outputs"));
  for (const auto& param : json.at("params")) spec.params.push_back(paramFromJson(param));
  for (const auto& variant : json.at("variants")) {
    spec.variants.push_back({variant.at("name"), parseDeviceKind(variant.at("device")), variant.at("help"),
                             variant.value("reason", ""), variant.value("file", "")});
  }
  spec.workloads = json.value("workloads", std::vector<std::string>());
  spec.stages = json.value("stages", std::vector<std::string>());
  spec.metrics = json.value("metrics", spec.metrics);
  for (const auto& map : json.value("maps", Json::array())) {
    spec.maps.push_back({map.at("name"), map.at("title"), map.value("unit", ""), map.value("layers", ""),
                         map.value("style", "value")});
  }
  return spec;
}

const OpSpec& findSpec(const std::vector<OpSpec>& specs, std::string_view name) {
  if (const auto* spec = findNamed(specs, name)) return *spec;
  std::vector<std::string> names;
  names.reserve(specs.size());
  for (const auto& spec : specs) names.push_back(spec.name);
  throw InputError(fmt::format("there is no op '{}'; the ops are {}", name, fmt::join(names, ", ")));
}

}  // namespace ks
