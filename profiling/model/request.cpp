#include "profiling/model/request.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "kernels/core/error.h"
#include "profiling/base/json_fields.h"
#include "profiling/model/redaction.h"

namespace ks {

const std::vector<std::string>* RunArguments::valuesOf(const std::string& name) const {
  const auto found = std::ranges::find(settings, name, &Setting::first);
  return found == settings.end() ? nullptr : &found->second;
}

RunArguments Request::portable() const {
  const auto absolute = [](const std::string& path) {
    return std::filesystem::absolute(path).lexically_normal().string();
  };
  RunArguments arguments = static_cast<const RunArguments&>(*this);
  for (std::string& op : arguments.ops) {
    if (isOpFolder(op) || namesProblemFile(op)) op = absolute(op);
  }
  for (std::string& kernel : arguments.kernels) kernel = absolute(kernel);
  if (placement.launcher.empty() && placement.python.find('/') != std::string::npos)
    arguments.placement.python = absolute(placement.python);
  for (const auto& input : inputs) arguments.inputLocations.push_back(input->location);
  return arguments;
}

RunArguments::Setting parseSetting(const std::string& text, bool isSweep) {
  const auto equals = text.find('=');
  if (equals == std::string::npos || equals + 1 == text.size())
    throw InputError(
        fmt::format("{}, not '{}'", isSweep ? "--sweep takes NAME=A,B,C" : "--set takes NAME=VALUE", text));
  RunArguments::Setting setting{text.substr(0, equals), {}};
  std::istringstream values(text.substr(equals + 1));
  for (std::string value; std::getline(values, value, isSweep ? ',' : '\0');) setting.second.push_back(value);
  return setting;
}

bool isOpFolder(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path / "spec.json", ignored);
}

RunArguments narrowedTo(RunArguments arguments, const std::string& op, const Case& row) {
  arguments.ops = {op};
  arguments.workloads.assign(row.workload.empty() ? 0 : 1, row.workload);
  std::erase_if(arguments.settings, [&](const auto& setting) { return !row.params.contains(setting.first); });
  for (auto& [name, values] : arguments.settings) values = {toString(row.params.at(name))};
  arguments.kernels.clear();
  arguments.ncuVariants.clear();
  arguments.variants = {row.variant};
  if (row.build) {
    // A kernel that is named runs whatever the variants are, so the reference alone leaves out the built-in
    // ones.
    arguments.kernels = {row.build->file};
    arguments.variants = {std::string(kReference)};
    for (const auto& [name, value] : row.build->constants) arguments.settings.push_back({name, {value}});
  }
  return arguments;
}

Argv commandFor(const RunArguments& arguments) {
  if (arguments.isFromPython) return {};
  Argv command{"kernelscope", arguments.bench ? "bench" : "run"};
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) command.insert(command.end(), {flag, value});
  };
  std::ranges::copy(arguments.ops, std::back_inserter(command));
  for (const auto& location : arguments.inputLocations)
    std::ranges::copy(location.arguments(), std::back_inserter(command));
  for (const auto& [name, values] : arguments.settings)
    add(values.size() > 1 ? "--sweep" : "--set", fmt::format("{}={}", name, fmt::join(values, ",")));
  for (const auto& workload : arguments.workloads) add("--workload", workload);
  for (const auto& variant : arguments.variants) add("--variant", variant);
  for (const auto& kernel : arguments.kernels) add("--kernel", kernel);
  for (const auto& variant : arguments.ncuVariants) add("--ncu-variant", variant);
  add("--device", toString(arguments.device));
  add("--launcher", withoutVariables(arguments.placement.launcher));
  add("--worker", arguments.placement.worker);
  add("--python", arguments.placement.python);
  if (arguments.tolerance > 0) add("--tolerance", fmt::format("{}", arguments.tolerance));
  if (arguments.timeoutSeconds != RunArguments().timeoutSeconds)
    add("--timeout", fmt::format("{}", arguments.timeoutSeconds));
  if (arguments.keep == Keep::Full) add("--keep", "full");
  for (const auto& [flag, given] : {std::pair("--quick", arguments.quick),
                                    {"--stress", arguments.stress},
                                    {"--no-stress", !arguments.edgeCases},
                                    {"--sanitize", arguments.placement.sanitize},
                                    {"--backward", arguments.backward},
                                    {"--nsys", arguments.nsys},
                                    {"--ncu", arguments.ncu}}) {
    if (given) command.emplace_back(flag);
  }
  return command;
}

void mapFields(auto& field, RunArguments& arguments) {
  field.named("command", arguments.bench, std::array{"run", "bench"});
  field("ops", arguments.ops);
  field("inputs", arguments.inputLocations);
  field("settings", arguments.settings);
  field("variants", arguments.variants);
  field("workloads", arguments.workloads);
  field("device", arguments.device);
  field("timeout_s", arguments.timeoutSeconds);
  field("quick", arguments.quick);
  field("stress", arguments.stress);
  field("edge_cases", arguments.edgeCases);
  field("nsys", arguments.nsys);
  field("ncu", arguments.ncu);
  field("ncu_variants", arguments.ncuVariants);
  field("sanitize", arguments.placement.sanitize);
  field("launcher", arguments.placement.launcher);
  field("worker", arguments.placement.worker);
  field("python", arguments.placement.python);
  field("tolerance", arguments.tolerance);
  field("backward", arguments.backward);
  field("from_python", arguments.isFromPython);
  field("kernels", arguments.kernels);
  field.named("keep", arguments.keep, kKeepNames);
}

Json toJson(const RunArguments& arguments) { return encodeFields(arguments); }
void fromJson(const Json& json, RunArguments& arguments) { decodeFields(json, arguments); }

}  // namespace ks
