#include "profiling/user_code/op_folder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>
#include <set>

#include <ranges>
#include "kernels/core/error.h"
#include "kernels/core/pictures/map_arrays.h"
#include "kernels/include/kernelscope.h"
#include "profiling/base/files.h"

namespace ks {
namespace fs = std::filesystem;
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

PortSpec portOf(const Json& json, OpSpec& spec, bool isInput) {
  const std::string name = identifierIn(json);
  const std::string shape = json.at("shape");
  if (shape.size() > 200 || !std::regex_match(shape, std::regex(R"(\[ *\w+( *, *\w+)* *\] +\w+)")))
    throw InputError(
        fmt::format("the shape of '{}' must look like \"[rows,3] float32\", not \"{}\"", name, shape));
  const PortSpec port = PortSpec::parse(name, shape);
  if (const DType dtype = typeOf(port); info(dtype).code == KS_TYPE_UINT || dtype == DType::Float64)
    throw InputError(fmt::format("'{}' must be float32, float16, bfloat16, int32 or int64", port.name));
  for (const Axis& axis : port.axes) {
    if (axis.isFixed()) continue;
    const auto size = std::ranges::find(spec.params, axis.name, &ParamSpec::name);
    if (size == spec.params.end() || size->type != ParamSpec::Type::Integer)
      throw InputError(
          fmt::format("'{}' has the axis {}, which is neither a size nor a whole-number parameter", port.name,
                      axis.name));
    size->min = std::max(size->min, 1.0);
    size->axis = axis.name;
    if (isInput) size->role = ParamSpec::Role::Input;
  }
  return port;
}

Fill fillOf(const Json& json, const PortSpec& port, const OpSpec& spec) {
  const bool uniform = json.contains("uniform");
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
  return {!uniform, numberOf(pair[0]), numberOf(pair[1])};
}

void readSpec(const Json& json, OpFolder& op) {
  requireKeys(json, "the op", {{"name", kText}, {"inputs", kList}, {"outputs", kList}},
              {{"title", kText},
               {"params", kList},
               {"tolerance", kNumber},
               {"reads_all", kBoolean},
               {"operations", kText}});
  OpSpec& spec = op.spec;
  spec.name = identifierIn(json);
  spec.title = json.value("title", spec.name);
  spec.input = kGenerated;
  spec.view = MapArrays::kSpecView;
  std::set<std::string> names;
  const auto claim = [&](const std::string& name) {
    if (!names.insert(name).second) throw InputError(fmt::format("the name '{}' is used twice", name));
  };
  for (const auto& param : json.value("params", Json::array()))
    claim(spec.params.emplace_back(paramOf(param)).name);
  for (const auto& input : json.at("inputs")) {
    requireKeys(input, called(input, "input"), {{"name", kText}, {"shape", kText}},
                {{"normal", kList}, {"uniform", kList}});
    claim(spec.inputs.emplace_back(portOf(input, spec, true)).name);
    op.fills.push_back(fillOf(input, spec.inputs.back(), spec));
  }
  for (const auto& output : json.at("outputs")) {
    requireKeys(output, called(output, "output"), {{"name", kText}, {"shape", kText}}, {});
    const std::string& name = spec.outputs.emplace_back(portOf(output, spec, false)).name;
    claim(name);
    spec.maps.push_back({name, name, "", "item", "value"});
  }
  if (spec.inputs.empty() || spec.outputs.empty())
    throw InputError("the op needs at least one input and one output");
  op.tolerance = json.value("tolerance", 0.0);
  if (op.tolerance < 0) throw InputError("'tolerance' of the op is negative, and must be 0 or more");
  spec.operations = json.value("operations", "");
  std::map<std::string, double> sizes;
  for (const ParamSpec& param : spec.params) {
    if (param.type == ParamSpec::Type::Integer) sizes[param.name] = 1;
  }
  if (!spec.operations.empty() && !spec.countOperations(sizes))
    throw InputError(
        fmt::format("operations must be a sum of products of numbers and whole-number parameters, not '{}'",
                    spec.operations));
  op.readsAll = json.value("reads_all", false);
  spec.variants = {{std::string(kReference), DeviceKind::Any, "your reference", ""}};
}

// The folder may also hold scripts, and modules that the others import.
bool isKernelOf(const OpSpec& spec, const fs::path& path) {
  const KernelKind* kind = findKernelKind(path, FileRole::Kernel);
  if (kind == nullptr || path.filename().string().starts_with('.')) return false;
  return !kind->needsPython || KernelFile::read(path, *kind).defines(spec.name);
}

}  // namespace

OpFolder OpFolder::read(const fs::path& folder) {
  if (!isOpFolder(folder))
    throw InputError(fmt::format("{} is not an op's folder: it has no spec.json", folder.string()));
  OpFolder op;
  op.path = fs::canonical(folder);
  try {
    readSpec(Json::parse(readFile(op.path / "spec.json")), op);
  } catch (const Json::parse_error& error) {
    const std::string_view message = error.what();
    throw InputError(
        fmt::format("{}: {}", (folder / "spec.json").string(), message.substr(message.find(' ') + 1)));
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: {}", (folder / "spec.json").string(), error.what()));
  }
  for (const auto& entry : fs::directory_iterator(op.path)) {
    const fs::path& path = entry.path();
    if (path.stem() != kReference) {
      if (isKernelOf(op.spec, path)) op.kernels.push_back(path);
    } else if (const KernelKind* kind = findKernelKind(path, FileRole::Reference)) {
      if (!op.reference.empty())
        throw InputError(fmt::format("{} has two references, {} and {}; keep one", folder.string(),
                                     op.reference.filename().string(), path.filename().string()));
      op.reference = path;
      op.referenceKind = kind;
    }
  }
  if (op.reference.empty())
    throw InputError(
        fmt::format("{} has no reference: it needs a file named reference, with the extension {}",
                    folder.string(), listExtensions(FileRole::Reference)));
  if (op.referenceKind->needsPython) {
    std::erase_if(op.kernels, [parts = op.readReference().contents](const fs::path& path) {
      return path.extension() == ".py" && parts.contains(path.string());
    });
  }
  std::ranges::sort(op.kernels);
  op.spec.variants[0].file = op.reference.string();
  return op;
}

}  // namespace ks
