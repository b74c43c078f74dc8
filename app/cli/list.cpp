#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include "app/cli/commands.h"
#include "app/cli/table.h"
#include "profiling/supervisor/supervisor.h"

namespace ks::cli {
namespace {

void printOp(const OpSpec& spec) {
  fmt::print("{}: {}, on a {}\n", spec.name, spec.title, spec.input);
  Table variants = Table::withLabels({"variant", "what", "cannot run here, because"});
  for (const auto& variant : spec.variants)
    variants.addRow({variant.name, variant.help, variant.unavailable});
  printTable(variants, 2);
  Table ports = Table::withLabels({"port", "", "shape"});
  for (const auto& port : spec.inputs)
    ports.addRow({port.name, port.optional ? "in, optional" : "in", port.notation()});
  for (const auto& port : spec.outputs) ports.addRow({port.name, "out", port.notation()});
  fmt::print("\n");
  printTable(ports, 2);
  Table params = Table::withLabels({"parameter", "role", "default", "values", "meaning"});
  for (const auto& param : spec.params) {
    params.addRow({param.name, param.role == ParamSpec::Role::Kernel ? "kernel" : "input",
                   param.fallback ? toString(*param.fallback) : "from the input", param.range(), param.help});
  }
  fmt::print("\n");
  printTable(params, 2);
  Table metrics = Table::withLabels({"metric", "meaning"});
  for (const auto& [name, description] : spec.metrics) metrics.addRow({name, description});
  if (!metrics.rows.empty()) fmt::print("\n");
  printTable(metrics, 2);
  fmt::print("\n");
}

}  // namespace

int list(const Arguments& arguments) {
  const Catalogue catalogue = queryCatalogue(arguments.request.placement);
  if (arguments.json) {
    Json ops = Json::array();
    for (const auto& spec : catalogue.specs) ops.push_back(toJson(spec));
    const Json machine = toJson(catalogue.machine);
    fmt::print("{}\n", dump({{"ops", ops}, {"devices", machine.at("devices")}, {"machine", machine}}, 2));
    return kFine;
  }
  for (const auto& spec : catalogue.specs) printOp(spec);
  Table devices = Table::withLabels({"device", "name"});
  for (const DeviceInfo& device : catalogue.machine.devices)
    devices.addRow({toString(device.id), device.name});
  printTable(devices);
  return kFine;
}

}  // namespace ks::cli
