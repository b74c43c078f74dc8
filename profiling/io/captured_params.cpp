#include "profiling/io/captured_params.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "profiling/base/text.h"
#include "profiling/io/clouds/packed.h"
#include "profiling/io/names.h"
#include "profiling/io/port_layout.h"

namespace ks {
namespace {

// A dtype is saved as "torch.float16".
std::string_view withoutModule(std::string_view text) {
  constexpr std::string_view kModule = "torch.";
  return text.starts_with(kModule) ? text.substr(kModule.size()) : text;
}

Array arrayOf(const ParamValue& value) {
  if (const auto* text = std::get_if<std::string>(&value))
    return Array::of({std::ssize(*text)}, std::vector<std::int64_t>(text->begin(), text->end()));
  if (const auto* real = std::get_if<double>(&value))
    return Array::of<float>({1}, {static_cast<float>(*real)});
  return Array::of<std::int64_t>({1}, {std::get<std::int64_t>(value)});
}

std::vector<std::string> valuesAsText(const Array& list) {
  std::vector<std::string> values;
  for (const std::int64_t value : integersOf(list)) values.push_back(std::to_string(value));
  if (list.dtype() != DType::Float32) return values;
  for (const float value : list.values<float>()) values.push_back(fmt::format("{}", value));
  return values;
}

class ParamFinder {
 public:
  ParamFinder(const Input& input, const ParamSpec& param) : input_(input), param_(param) {}

  std::optional<CapturedParam> find(const Arrays& spare) const {
    for (const auto& [name, text] : input_.texts) {
      if (isNamedBy(name)) return CapturedParam{name, parsed(name, withoutModule(text))};
    }
    for (const auto& [name, tensor] : spare) {
      if (isList(tensor) && (isNamedBy(name) || isPluralName(name))) return fromList(name, tensor);
    }
    for (const auto& name : skippedNames(input_)) {
      if (isNamedBy(name))
        ask(fmt::format("its {} cannot be read as a value of {}", excerpt(name), param_.name));
    }
    std::vector<AmbiguousInput::Choice> choices;
    for (const auto& [name, text] : input_.texts) {
      if (std::ranges::count(param_.choices, withoutModule(text)) > 0 &&
          choices.size() + 1 < AmbiguousInput::kMaxChoices)
        choices.push_back({fmt::format("{}, which is {}", excerpt(name), excerpt(text)),
                           {fmt::format("--port={}={}", param_.name, name)}});
    }
    if (!choices.empty())
      ask(fmt::format("it has text under another name that could be {}", param_.name), choices);
    return std::nullopt;
  }

 private:
  bool isNamedBy(const std::string& name) const {
    if (const auto given = input_.options.arrayFor(param_.name)) return name == *given;
    return baseName(name) == lowerCase(param_.name) || std::ranges::count(param_.aliases, baseName(name)) > 0;
  }
  // Layers that group at several scales have `radii` and `nsamples`, or `radius_list` and `nsample_list`.
  bool isPluralName(const std::string& name) const {
    const std::string base = baseName(name);
    return (base == "radii" && isNamedBy("radius")) ||
           (base.ends_with('s') && isNamedBy(base.substr(0, base.size() - 1))) ||
           (base.ends_with("_list") && isNamedBy(base.substr(0, base.rfind('_'))));
  }
  // A longer array has a value for each point, as a red channel named `r` has.
  bool isList(const Array& tensor) const {
    constexpr std::int64_t kMaxValues = 64;
    return param_.type != ParamSpec::Type::Choice && tensor.shape().size() == 1 && tensor.size() > 0 &&
           tensor.size() <= kMaxValues;
  }

  [[noreturn]] void ask(const std::string& cause, std::vector<AmbiguousInput::Choice> choices = {}) const {
    choices.push_back({"the default", {fmt::format("--port={}=none", param_.name)}});
    throw AmbiguousInput(fmt::format("{}: {}", input_.name, cause), choices);
  }

  Array parsed(const std::string& name, std::string_view text) const {
    try {
      return arrayOf(param_.parse(text));
    } catch (const InputError& error) {
      ask(fmt::format("its {} does not fit, since {}", excerpt(name), error.what()));
    }
  }

  CapturedParam fromList(const std::string& name, const Array& list) const {
    const auto values = valuesAsText(list);
    if (std::ranges::adjacent_find(values, std::not_equal_to()) != values.end())
      ask(
          fmt::format("its {0} has several values, and the op takes one {1}. Choose one with --set {1}={2}, "
                      "or run each with --sweep {1}={3}",
                      excerpt(name), param_.name, values[0], fmt::join(values, ",")));
    return {name, parsed(name, values[0])};
  }

  const Input& input_;
  const ParamSpec& param_;
};

// pointnet2_ops saves `N` for grouping's backward pass, and `m` for interpolation's.
std::optional<CapturedParam> fromAxisName(const ParamSpec& param, const Arrays& spare) {
  for (const auto& [name, tensor] : spare) {
    const std::string base = baseName(name);
    if (tensor.size() == 1 &&
        (base == lowerCase(param.axis) || base == "num_" + param.name || base == "n_" + param.name))
      return CapturedParam{name, tensor};
  }
  return std::nullopt;
}

}  // namespace

std::optional<CapturedParam> findCapturedParam(const Input& input, const OpSpec& spec, const ParamSpec& param,
                                               const Arrays& spare) {
  if (&param == indexedRowsParam(spec)) {
    if (auto found = fromAxisName(param, spare)) return found;
  }
  // In a file, these two names mean the cloud and its batch index.
  if (param.name == "points" || param.name == "batch") return std::nullopt;
  return ParamFinder(input, param).find(spare);
}

// Farthest point sampling picks the same first points however many it goes on to pick.
std::optional<CapturedParam> samplesFromOffsets(const Input& input, const Arrays& spare) {
  for (const auto& [name, tensor] : spare) {
    const Lengths values =
        baseName(name).starts_with("new_") && dividesBatch(name) ? integersOf(tensor) : Lengths();
    const Lengths lengths = packedLengths(name, values);
    if (lengths.size() != lengthsOfCloud(input).size()) continue;
    const auto [least, most] = std::ranges::minmax(lengths);
    return CapturedParam{
        name, Array::of<std::int64_t>({1}, {most}),
        least == most ? ""
                      : fmt::format("{} asks for {} to {} points of each cloud, and every cloud gets {}",
                                    excerpt(name), least, most, most)};
  }
  return std::nullopt;
}

const ParamSpec* indexedRowsParam(const OpSpec& spec) {
  if (std::ranges::count(spec.inputs, "indices", &PortSpec::name) == 0) return nullptr;
  const auto param = std::ranges::find_if(spec.params, [&](const ParamSpec& each) {
    const auto hasAxis = [&](const PortSpec& port) { return port.hasAxis(each.axis); };
    return std::ranges::any_of(spec.outputs, hasAxis) && std::ranges::none_of(spec.inputs, hasAxis);
  });
  return param == spec.params.end() ? nullptr : &*param;
}

std::vector<std::string> skippedNames(const Input& input) {
  auto names = input.facts.unused.arrays;
  std::erase_if(names, [&](const std::string& name) { return input.tensors.contains(name); });
  return names;
}

}  // namespace ks
