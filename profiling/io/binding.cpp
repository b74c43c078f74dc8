#include "profiling/io/binding.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "kernels/core/captured.h"
#include "profiling/base/text.h"
#include "profiling/io/captured_params.h"
#include "profiling/io/names.h"
#include "profiling/io/packed_ports.h"
#include "profiling/io/port_layout.h"
#include "profiling/io/port_names.h"

namespace ks {
namespace {

using Names = std::vector<std::string>;

bool takesFeatures(const OpSpec& spec, const PortSpec& port) {
  return (spec.isUsers() ? port.source : port.name) == "features";
}

class Binder {
 public:
  Binder(const Input& input, const OpSpec& spec)
      : input_(input), spec_(spec), names_(matchNames(input, spec)) {
    binding_.captured = hasPortsOf(input, spec);
  }

  Binding bind(const Params& given) {
    const bool onCloud = !binding_.captured && input_.kind == spec_.input;
    for (const PortSpec& port : spec_.inputs) {
      if (isOpen(port.name)) askAbout(port, onCloud);
    }
    if (!binding_.captured && !onCloud) refuseMissingPorts();
    for (const ParamSpec& param : spec_.params) {
      const bool isPort = std::ranges::count(spec_.inputs, param.name, &PortSpec::name) > 0;
      if (isOpen(param.name) && !isPort && !given.contains(param.name)) findParam(param, onCloud);
    }
    for (const auto& [role, name] : names_) {
      if (name != role && name != input_.cloudArray)
        binding_.notes.push_back(fmt::format("'{}' is the {} {}", role,
                                             input_.texts.contains(name) ? "text" : "array", excerpt(name)));
    }
    onCloud ? bindToCloud() : bindToPorts();
    noteUnused();
    for (auto& note : binding_.notes) note = fmt::format("for {}, {}", spec_.name, note);
    return std::move(binding_);
  }

 private:
  bool isOpen(const std::string& role) const {
    return !names_.contains(role) && input_.options.arrayFor(role) != kNone;
  }
  bool isTaken(const std::string& tensor) const {
    return std::ranges::count(names_ | std::views::values, tensor) > 0;
  }
  // The cloud has taken it, as its coordinates, colours or offsets.
  bool isOfCloud(const std::string& tensor) const {
    return input_.kind == kCloud && spec_.input == kCloud &&
           std::ranges::count(input_.facts.unused.arrays, tensor) == 0;
  }

  template <class Test>
  void ask(const std::string& role, const char* without, Test couldBe) const {
    std::vector<AmbiguousInput::Choice> choices;
    for (const auto& [name, tensor] : input_.tensors) {
      if (!isTaken(name) && choices.size() + 1 < AmbiguousInput::kMaxChoices && couldBe(name, tensor))
        choices.push_back({fmt::format("the array {} {}", excerpt(name), toString(tensor.shape())),
                           {fmt::format("--port={}={}", role, name)},
                           {},
                           name});
    }
    if (choices.empty()) return;
    if (without != nullptr) choices.push_back({without, {fmt::format("--port={}=none", role)}});
    throw AmbiguousInput(fmt::format("{} has no array named '{}' for {}, but has others that could be it",
                                     input_.name, role, spec_.name),
                         choices);
  }

  std::int64_t batch() const {
    const auto first = names_.find(spec_.inputs[0].name);
    const Shape shape = first == names_.end() ? Shape() : input_.tensors.at(first->second).shape();
    return shape.size() == spec_.inputs[0].axes.size() ? shape[0] : 1;
  }

  // Where the op can run without the port, only lengths, other points, or a row for each point are in doubt.
  void askAbout(const PortSpec& port, bool onCloud) const {
    const bool isRequired = !onCloud && !binding_.captured && !port.optional;
    if (!onCloud && !binding_.captured && (port.optional || !maySuit(input_, spec_))) return;
    const char* without = onCloud ? "generated ones" : (isRequired ? nullptr : "no such port");
    ask(port.name, without, [&](const std::string& name, const Array& tensor) {
      if (isRequired) return mayBePort(tensor, port);
      if (!mayBePort(tensor, port) || isOfCloud(name) || isAttributeName(name) || tensor.size() == 1)
        return false;
      if (!onCloud && port.axes.size() == 1) return tensor.size() == batch();
      if (takesFeatures(spec_, port)) return input_.kind == kCloud && mayBeFeaturesOfCloud(input_, tensor);
      return onCloud && !spec_.isUsers() && (port.name == "queries" || port.name == "known") &&
             tensor.size() != 9;
    });
  }

  void findParam(const ParamSpec& param, bool onCloud) {
    Arrays spare = input_.tensors;
    std::erase_if(spare,
                  [&](const auto& tensor) { return isTaken(tensor.first) || isOfCloud(tensor.first); });
    auto found = findCapturedParam(input_, spec_, param, spare);
    // An op that has no queries among the tensors samples its own.
    if (!found && param.axis == "S" && !spec_.isUsers() && input_.kind == kCloud &&
        (onCloud ||
         std::ranges::none_of(spec_.inputs, [](const PortSpec& port) { return port.hasAxis("S"); })))
      found = samplesFromOffsets(input_, spare);
    if (!found) return askAbout(param);
    names_[param.name] = found->source;
    derived_[param.name] = found->value;
    if (!found->note.empty()) binding_.notes.push_back(found->note);
  }

  // "ball_radius" may be the radius, but "timestamp" is not a parameter.
  void askAbout(const ParamSpec& param) const {
    if (param.type == ParamSpec::Type::Choice || param.name == "points" || param.name == "batch") return;
    ask(param.name, "the default", [&](const std::string& name, const Array& tensor) {
      const auto namesIt = [&](const std::string& word) {
        return word == param.name || word + "s" == param.name ||
               (word.size() > 1 && std::ranges::count(param.aliases, word) > 0);
      };
      return tensor.size() == 1 && std::ranges::any_of(wordsOfName(name), namesIt);
    });
  }

  [[noreturn]] void refuseMissingPorts() const {
    if (spec_.input == kCloud && names_.empty() && input_.whyNoCloud) {
      try {
        std::rethrow_exception(input_.whyNoCloud);
      } catch (const AmbiguousInput& error) {
        throw AmbiguousInput(input_.name + ": " + error.cause, error.choices);
      } catch (const InputError&) {
        throw InputError(missingPorts());
      }
    }
    throw InputError(missingPorts());
  }

  std::string missingPorts() const {
    Names ports;
    for (const PortSpec& port : spec_.inputs) {
      if (!port.optional) ports.push_back(port.name);
    }
    return fmt::format(
        "{} needs arrays named {}, but {} has {}. --port PORT=ARRAY gives an array another name", spec_.name,
        fmt::join(ports, ", "), input_.name, fmt::join(input_.tensors | std::views::keys, ", "));
  }

  Arrays tensorsByRole() const {
    Arrays arrays = derived_;
    for (const auto& [role, name] : names_) {
      if (!arrays.contains(role)) arrays[role] = input_.tensors.at(name);
    }
    return arrays;
  }

  void bindToPorts() {
    Arrays& arrays = binding_.arrays = tensorsByRole();
    if (spec_.input != kCloud || spec_.isUsers()) return;
    // An op that has its channels first takes its tensors as they are.
    if (spec_.inputs[0].findAxis("C") != 1) {
      const Unpacked unpacked = unpackBatch(input_, spec_, names_, arrays, binding_.notes);
      dividers_ = unpacked.dividers;
      if (!unpacked.wasPacked) putChannelsLast(input_, spec_, arrays, binding_.notes);
    }
    // Grouping and the backward passes have no positions among their ports, and take these for their picture.
    // A cloud under another name, such as `new_xyz`, is not the points that they index.
    const bool isPoints = isPositionName(input_.cloudArray) || input_.options.arrayFor("points");
    for (const auto& [role, name] : {std::pair<std::string, std::string>("known", "known"),
                                     {"points", "points"},
                                     {"points", isPoints ? input_.cloudArray : "points"}}) {
      const Shape shape = input_.tensors.contains(name) ? input_.tensors.at(name).shape() : Shape();
      if (shape.size() >= 2 && (shape.back() == 3 || shape.end()[-2] == 3) && !isTaken(name) &&
          arrays.try_emplace(role, input_.tensors.at(name)).second)
        names_[role] = name;
    }
  }

  void bindToCloud() {
    const Arrays tensors = tensorsByRole();
    binding_.arrays = input_.arrays;
    binding_.params = paramsAmong(tensors, spec_);
    for (const PortSpec& port : spec_.inputs) {
      if (!names_.contains(port.name) || isOfCloud(names_.at(port.name))) continue;
      const Array features =
          takesFeatures(spec_, port) ? featuresOfCloud(input_, tensors.at(port.name)) : Array();
      if (!features) refusePartOfPorts(port);
      binding_.arrays["features"] = features;
      if (!spec_.isUsers())
        binding_.params["channels"] = spec_.findParam("channels")->parse(std::to_string(features.dim(1)));
    }
  }

  [[noreturn]] void refusePartOfPorts(const PortSpec& given) const {
    Names missing;
    for (const PortSpec& port : spec_.inputs) {
      if (!port.optional && !names_.contains(port.name)) missing.push_back(port.name);
    }
    throw AmbiguousInput(
        fmt::format("{} has the port '{}' of {}, which is of no use without {}", input_.name, given.name,
                    spec_.name, fmt::join(missing, ", ")),
        {{"a run on the cloud, with a generated one", {fmt::format("--port={}=none", given.name)}}});
  }

  void noteUnused() {
    Names unused = skippedNames(input_);
    for (const auto& name : input_.tensors | std::views::keys) {
      if (binding_.captured || !isOfCloud(name)) unused.push_back(name);
    }
    std::erase_if(unused, [&](const std::string& name) {
      return isTaken(name) || std::ranges::count(dividers_, name) > 0;
    });
    if (!unused.empty())
      binding_.notes.push_back(fmt::format("these arrays are not used: {}", fmt::join(unused, ", ")));
  }

  const Input& input_;
  const OpSpec& spec_;
  PortNames names_;
  Arrays derived_;  ///< the values of the parameters that are not one tensor as it stands
  Names dividers_;
  Binding binding_;
};

}  // namespace

Binding bindTensors(const Input& input, const OpSpec& spec, const Params& given) {
  return Binder(input, spec).bind(given);
}

}  // namespace ks
