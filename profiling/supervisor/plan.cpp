#include "profiling/supervisor/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <locale>
#include <ranges>
#include <set>

#include "kernels/core/cliff_sweeps.h"
#include "kernels/core/workloads.h"
#include "profiling/base/process.h"
#include "profiling/io/binding.h"
#include "profiling/io/port_names.h"

namespace ks {
namespace {

using PortNotes = std::map<const Input*, std::vector<std::string>>;

void requireKnown(const std::string& name, const std::set<std::string>& known, const char* kind) {
  if (!known.contains(name))
    throw InputError(fmt::format("there is no {} '{}'; choose from {}", kind, name, fmt::join(known, ", ")));
}

// A workload belongs to its own op, unless the spec gives it a full name: another form of an op, such as one
// in another layout, is listed under that op.
std::string fullNameOf(const OpSpec& spec, const std::string& workload) {
  return workload.find('/') == std::string::npos ? spec.name + "/" + workload : workload;
}

// Those that the request sets, if the op has a precision.
std::vector<std::string> precisionsOf(const OpSpec& spec, const Request& request) {
  std::vector<std::string> precisions;
  const ParamSpec* param = spec.findParam(kPrecision);
  for (const auto& [name, values] : request.settings) {
    if (param == nullptr || name != kPrecision) continue;
    for (const auto& value : values) precisions.push_back(toString(param->parse(value)));
  }
  return precisions;
}

// The steps of the cliff sweeps run only when they are asked for, all together or by name.
std::vector<std::string> workloadsOf(const OpSpec& spec, const std::vector<std::string>& asked,
                                     const std::vector<std::string>& precisions = {}) {
  std::vector<std::string> names;
  const ParamSpec* param = spec.findParam(kPrecision);
  for (const auto& workload : spec.workloads) {
    const auto name = fullNameOf(spec, workload);
    const bool isChosen =
        asked.empty() ? precisions.empty() || !hasFloat32Twin(spec, workload) : contains(asked, name);
    if (isChosen && precisions.empty()) names.push_back(name);
    if (param == nullptr) continue;
    for (const auto& precision : param->choices) {
      const std::string cast = WorkloadName{name, precision}.text();
      if (contains(asked, cast) || (isChosen && contains(precisions, precision))) names.push_back(cast);
    }
  }
  for (const CliffSweep& sweep : cliffSweepsOf(spec)) {
    for (const ParamValue& value : sweep.values) {
      const std::string name = fullNameOf(spec, sweep.workloadOf(value));
      if (contains(asked, name) || contains(asked, fullNameOf(spec, kCliffs))) names.push_back(name);
    }
  }
  return names;
}

// `bench OP` also runs the other ops' workloads that are listed under OP, unless it is timing a user's
// kernel.
std::vector<OpSpec> specsOf(const Request& request, const Catalogue& catalogue) {
  if (request.ops.empty()) return catalogue.specs;
  std::vector<OpSpec> specs;
  const auto add = [&](const OpSpec& spec) {
    if (std::ranges::count(specs, spec.name, &OpSpec::name) == 0) specs.push_back(spec);
  };
  for (const auto& name : request.ops) {
    add(findSpec(catalogue.specs, name));
    for (const OpSpec& other : catalogue.specs) {
      if (request.bench && request.kernels.empty() && !other.workloads.empty() &&
          other.workloads[0].starts_with(name + "/"))
        add(other);
    }
  }
  return specs;
}

// A name need only be known to one of the ops, so that one command can run several.
void checkNames(const Request& request, const std::vector<OpSpec>& specs) {
  std::set<std::string> params;
  std::set<std::string> variants;
  std::set<std::string> workloads;
  for (const auto& spec : specs) {
    for (const auto& param : spec.params) params.insert(param.name);
    for (const auto& variant : spec.variants) variants.insert(variant.name);
    for (const auto& workload : spec.workloads) workloads.insert(fullNameOf(spec, workload));
    if (!cliffSweepsOf(spec).empty()) workloads.insert(fullNameOf(spec, kCliffs));
  }
  std::set<std::string> seen;
  for (const auto& [name, values] : request.settings) {
    if (request.bench && name != kPrecision)
      throw InputError(fmt::format(
          "bench can set only the precision and your kernels' constants, since a workload fixes the rest; "
          "use `run` to set {}",
          name));
    requireKnown(name, params, "parameter");
    if (!seen.insert(name).second) throw InputError(fmt::format("{} is given twice", name));
  }
  for (const auto& name : request.variants) requireKnown(name, variants, "variant");
  for (const auto& name : request.ncuVariants) requireKnown(name, variants, "variant");
  for (const auto& name : request.workloads) {
    if (std::ranges::all_of(specs, [&](const OpSpec& spec) { return workloadsOf(spec, {name}).empty(); }))
      requireKnown(name, workloads, "workload");
  }
}

std::vector<Params> everyCombination(const OpSpec& spec, const std::vector<Request::Setting>& settings) {
  std::vector<Params> combinations(1);
  for (const auto& [name, values] : settings) {
    const ParamSpec* param = spec.findParam(name);
    if (param == nullptr) continue;
    std::vector<Params> extended;
    for (const auto& combination : combinations) {
      for (const auto& value : values) extended.emplace_back(combination)[name] = param->parse(value);
    }
    combinations = std::move(extended);
  }
  return combinations;
}

std::shared_ptr<const Input> inputOfKind(const std::string& kind, const std::string& user,
                                         const Request& request, Plan& plan) {
  const auto isOfKind = [&](const auto& input) { return input->kind == kind; };
  if (const auto found = std::ranges::find_if(plan.inputs, isOfKind); found != plan.inputs.end())
    return *found;
  if (request.inputs.empty()) return plan.inputs.emplace_back(std::make_shared<Input>(sampleInput(kind)));
  const auto given = std::ranges::find_if(request.inputs, isOfKind);
  if (given == request.inputs.end()) {
    if (kind == kGenerated)
      throw InputError(fmt::format(
          "{} runs on tensors that are named after its ports, or with no --input on generated ones. For a "
          "cloud or a pair, give an input in its spec.json \"from\": \"points\", \"left\" or \"right\"",
          user));
    throw InputError(fmt::format("{} runs on a {}, but {} is a {}", user, kind, request.inputs[0]->name,
                                 request.inputs[0]->kind));
  }
  return plan.inputs.emplace_back(*given);
}

// Tensors named after its ports come before an input of its kind, and that before tensors that are not.
std::shared_ptr<const Input> inputFor(const OpSpec& spec, const Request& request, Plan& plan) {
  const auto rank = [&](const auto& input) {
    return hasPortsOf(*input, spec) ? 3 : (input->kind == spec.input ? 2 : (input->tensors.empty() ? 0 : 1));
  };
  const auto best = std::ranges::max_element(request.inputs, {}, rank);
  if (best == request.inputs.end() || (*best)->tensors.empty())
    return inputOfKind(spec.input, spec.name, request, plan);
  if (std::ranges::count(plan.inputs, *best) == 0) plan.inputs.push_back(*best);
  return *best;
}

void takeInput(const std::shared_ptr<const Input>& input, Group& group) {
  group.input = input;
  group.inputKind = input->kind;
  group.arrays = {input, &input->arrays};
}

// Parameters in the input come before the defaults, and those that are given before both.
void addGroups(Group group, const Request& request, Plan& plan, PortNotes& notes) {
  const auto combinations = everyCombination(group.spec, request.settings);
  takeInput(inputFor(group.spec, request, plan), group);
  Binding binding;
  if (!group.input->tensors.empty() || group.input->kind == kTensors) {
    binding = bindTensors(*group.input, group.spec, combinations.at(0));
    if (binding.captured) group.inputKind = kTensors;
    if (binding.captured || binding.arrays.contains("features"))
      group.arrays = std::make_shared<const Arrays>(binding.arrays);
    std::ranges::copy(binding.notes, std::back_inserter(notes[group.input.get()]));
  }
  for (Params params : combinations) {
    params.insert(binding.params.begin(), binding.params.end());
    if (!binding.captured && binding.arrays.contains("features") && !group.spec.isUsers() &&
        params.at("channels") != binding.params.at("channels"))
      throw InputError(fmt::format(
          "channels is {}, but the features in {} have {}; --port features=none generates others",
          toString(params.at("channels")), group.input->name, toString(binding.params.at("channels"))));
    plan.groups.emplace_back(group).params = binding.captured ? params : group.spec.withDefaults(params);
  }
}

// `--port` must name a port or a parameter, and an array.
void checkPorts(const Input& input, const std::vector<OpSpec>& specs) {
  std::set<std::string> roles{"points"};
  for (const auto& spec : specs) {
    for (const auto& port : spec.inputs) roles.insert(port.name);
    for (const auto& param : spec.params) roles.insert(param.name);
  }
  for (const std::string& given : input.options.ports) {
    const std::string role = given.substr(0, given.find('='));
    const std::string array = given.substr(role.size() + 1);
    requireKnown(role, roles, "port or parameter");
    if (role != "points" && array != kNone && !input.tensors.contains(array) && !input.texts.contains(array))
      throw InputError(fmt::format("{} has no array '{}'; it has {}", input.name, array,
                                   fmt::join(input.tensors | std::views::keys, ", ")));
  }
}

}  // namespace

DeviceId chooseDevice(DeviceId wanted, const Catalogue& catalogue) {
  const auto& devices = catalogue.machine.devices;
  if (wanted == DeviceId()) return devices.front().id;
  if (wanted == DeviceId::cuda()) wanted = DeviceId::cuda(0);
  if (catalogue.machine.find(wanted) != nullptr) return wanted;
  const auto ids = devices | std::views::transform([](const DeviceInfo& each) { return toString(each.id); });
  throw MachineError(fmt::format("there is no device {}: {}", toString(wanted),
                                 catalogue.whyNoGpu.empty()
                                     ? fmt::format("this machine has {}", fmt::join(ids, ", "))
                                     : catalogue.whyNoGpu));
}

Plan makePlan(const Request& request, const Catalogue& catalogue) {
  const std::vector<OpSpec> specs = specsOf(request, catalogue);
  checkNames(request, specs);

  for (const auto& input : request.inputs) checkPorts(*input, catalogue.specs);
  PortNotes notes;
  Plan plan{chooseDevice(request.device, catalogue), {}, {}};
  for (const auto& spec : specs) {
    Group group{spec, nullptr, {}, "", {}};
    std::ranges::copy_if(spec.variants, std::back_inserter(group.variants), [&](const VariantSpec& variant) {
      return variant.name == kReference || request.variants.empty() ||
             contains(request.variants, variant.name);
    });
    if (request.bench) {
      if (spec.isUsers()) throw InputError(spec.name + " has no standard workloads; use `run`");
      takeInput(inputOfKind(kCloud, "bench", request, plan), group);
      for (const auto& workload : workloadsOf(spec, request.workloads, precisionsOf(spec, request)))
        plan.groups.emplace_back(group).workload = workload;
    } else {
      addGroups(group, request, plan, notes);
    }
  }
  for (const auto& input : request.inputs) {
    if (std::ranges::count(plan.inputs, input) == 0) {
      throw InputError(
          fmt::format("nothing would run on {}: give one input of each kind that the ops take", input->name));
    }
  }
  for (const auto& input : plan.inputs)
    plan.inputFacts.emplace_back(input->facts).portNotes = notes[input.get()];
  return plan;
}

std::string labelOf(const Request& request, const Plan& plan) {
  if (request.bench) return "bench";
  constexpr std::size_t kLongest = 40;
  const std::string op = plan.groups.front().spec.name + (request.ops.size() > 1 ? "+" : "");
  if (request.inputs.empty()) return op + (plan.groups.front().spec.input == kGenerated ? "" : "_sample");
  std::string input = request.inputs.front()->name.substr(0, kLongest);
  std::ranges::replace_if(
      input, [](char c) { return !std::isalnum(c, std::locale::classic()) && c != '.'; }, '-');
  return op + "_" + input;
}

}  // namespace ks
