#include "profiling/model/migration.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

namespace ks {
namespace {

// `flag` takes a value. Returns false if it is none of the flags of `run` and `bench` that do.
bool applyValue(RunArguments& arguments, const std::string& flag, const std::string& value) {
  if (flag == "--set" || flag == "--sweep") {
    arguments.settings.push_back(parseSetting(value, flag == "--sweep"));
  } else if (flag == "--workload") {
    arguments.workloads.push_back(value);
  } else if (flag == "--variant") {
    arguments.variants.push_back(value);
  } else if (flag == "--kernel") {
    arguments.kernels.push_back(value);
  } else if (flag == "--device") {
    arguments.device = DeviceId::parse(value);
  } else if (flag == "--launcher") {
    arguments.placement.launcher = value;
  } else if (flag == "--worker") {
    arguments.placement.worker = value;
  } else if (flag == "--timeout") {
    arguments.timeoutSeconds = Json::parse(value);
  } else if (flag == "--keep") {
    arguments.keep = Keep::Full;
  } else {
    return false;
  }
  return true;
}

RunArguments argumentsFrom(const Argv& command) {
  RunArguments arguments;
  if (command.size() < 2) return arguments;
  const auto has = [&](const char* flag) { return std::ranges::count(command, flag) > 0; };
  arguments.bench = command[1] == "bench";
  auto argument = command.begin() + 2;
  for (; argument != command.end() && !argument->starts_with("--"); ++argument)
    arguments.ops.push_back(*argument);
  for (; argument != command.end(); ++argument) {
    if (argument + 1 != command.end() && !argument[1].empty() &&
        applyValue(arguments, *argument, argument[1]))
      ++argument;
  }
  if (const auto location = InputLocation::fromArguments(command); !location.arguments().empty())
    arguments.inputLocations = {location};
  arguments.quick = has("--quick");
  arguments.stress = has("--stress");
  arguments.placement.sanitize = has("--sanitize");
  arguments.nsys = has("--nsys");
  return arguments;
}

// The folders stand among the ops in the order of their specs.
void recoverOpFolders(RunManifest& manifest) {
  auto folders =
      manifest.request.ops | std::views::filter([](const auto& op) { return op.starts_with('/'); });
  auto folder = folders.begin();
  for (const OpSpec& spec : manifest.specs) {
    if (spec.input == kGenerated && folder != folders.end()) manifest.opFolders[spec.name] = *folder++;
  }
}

// From a name such as "mine[BLOCK=64,UNROLL=2]".
KernelBuild buildFrom(const VariantSpec& variant, const RunArguments& arguments) {
  const auto bracket = variant.name.ends_with(']') ? variant.name.rfind('[') : std::string::npos;
  KernelBuild build{variant.name.substr(0, bracket), variant.file, {}};
  if (bracket == std::string::npos) return build;
  const std::string list = "," + variant.name.substr(bracket + 1, variant.name.size() - bracket - 2) + ",";
  for (const auto& [name, values] : arguments.settings) {
    for (const auto& value : values) {
      if (list.find(fmt::format(",{}={},", name, value)) != std::string::npos) build.constants[name] = value;
    }
  }
  return build;
}

}  // namespace

RunManifest manifestFromJson(const Json& json) {
  RunManifest manifest;
  fromJson(json, manifest);
  if (manifest.isImported() || json.contains(Json::json_pointer("/request/inputs"))) return manifest;

  const RunArguments stored = manifest.request;
  manifest.request = argumentsFrom(json.value("command", Argv()));
  // The command hid the remote command's variables, which are still to be taken out of the cases' logs.
  if (!stored.placement.launcher.empty()) manifest.request.placement.launcher = stored.placement.launcher;
  const auto named =
      std::ranges::find(manifest.machine.devices, json.value("device_name", ""), &DeviceInfo::name);
  const bool isNamed = stored.device == DeviceId() && named != manifest.machine.devices.end();
  manifest.device = isNamed ? named->id : stored.device;
  recoverOpFolders(manifest);
  return manifest;
}

Case caseFromJson(const Json& json, const RunManifest& manifest) {
  Case row;
  fromJson(json, row);
  const VariantSpec* variant = findSpec(manifest.specs, row.op).findVariant(row.variant);
  if (!row.build && variant != nullptr && !variant->file.empty() && !row.isReference())
    row.build = buildFrom(*variant, manifest.request);
  if (!json.contains("output_strides")) {
    for (const auto& [port, file] : row.outputs) row.outputStrides[port] = json.at("output_stride");
  }
  for (auto& [port, stride] : row.outputStrides) stride = std::max<std::int64_t>(stride, 1);
  if (row.stages.empty() || json.at("stages").front().contains("kind")) return row;
  for (Stage& stage : row.stages) {
    for (const auto kind : {Stage::Kind::Plan, Stage::Kind::HostToDevice, Stage::Kind::DeviceToHost}) {
      if (stage.name == Stage::nameOf(kind)) stage.kind = kind;
    }
  }
  return row;
}

}  // namespace ks
