#include <fmt/format.h>

#include "app/cli/commands.h"
#include "app/cli/table.h"
#include "profiling/supervisor/supervisor.h"

namespace ks::cli {
namespace {

void printOp(const OpSpec& spec) {
  fmt::print("{}: {}, on a {}\n", spec.name, spec.title, spec.input);
  Table variants{{"variant", "what", "cannot run here, because"}};
  for (const auto& variant : spec.variants)
    variants.push_back({variant.name, variant.help, variant.unavailable});
  printTable(variants, 2);
  Table ports{{"port", "", "shape"}};
  for (const auto& port : spec.inputs)
    ports.push_back({port.name, port.optional ? "in, optional" : "in", port.shape});
  for (const auto& port : spec.outputs) ports.push_back({port.name, "out", port.shape});
  fmt::print("\n");
  printTable(ports, 2);
  Table params{{"parameter", "default", "values", "meaning"}};
  for (const auto& param : spec.params) {
    params.push_back({param.name, param.fallback ? toString(*param.fallback) : "from the input",
                      param.range(), param.help});
  }
  fmt::print("\n");
  printTable(params, 2);
  fmt::print("\n");
}

}  // namespace

int list(const Arguments& arguments) {
  const Catalogue catalogue = queryCatalogue(arguments.request.placement);
  if (arguments.json) {
    Json ops = Json::array();
    for (const auto& spec : catalogue.specs) ops.push_back(toJson(spec));
    fmt::print(
        "{}\n",
        dump({{"ops", ops}, {"devices", catalogue.machine.at("devices")}, {"machine", catalogue.machine}},
             2));
    return kFine;
  }
  for (const auto& spec : catalogue.specs) printOp(spec);
  Table devices{{"device", "name"}};
  for (const auto& [id, name] : catalogue.devices) devices.push_back({id, name});
  printTable(devices);
  return kFine;
}

}  // namespace ks::cli
