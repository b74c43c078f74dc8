#include "profiling/worker/coverage.h"
#include "profiling/user_code/port_roles.h"

#include <algorithm>

namespace ks {
namespace {

void widen(Coverage& coverage, const std::string& name, double value) {
  auto& [low, high] = coverage.ranges.try_emplace(name, std::array{value, value}).first->second;
  low = std::min(low, value);
  high = std::max(high, value);
}

void notePort(const OpSpec& spec, const PortSpec& port, const OutputType& type, std::int64_t copies,
              Coverage& coverage) {
  const auto& axes = port.axes;
  for (std::size_t axis = 0; axis < std::min(axes.size(), type.shape.size()); ++axis) {
    const std::string& name = axes[axis].name;
    if (axes[axis].isNamed() && !findCount(spec, name))
      widen(coverage, name, static_cast<double>(type.shape[axis] * (name == "B" ? copies : 1)));
  }
  if (port.holdsIndices() && spec.findParam("index_type") != nullptr)
    coverage.values["index_type"].emplace(info(type.dtype).name);
}

}  // namespace

void noteCoverage(const OpSpec& spec, const Problem& problem, std::int64_t copies, Coverage& coverage) {
  for (std::size_t port = 0; port < spec.inputs.size(); ++port) {
    const Array& input = problem.inputs[port];
    if (spec.inputs[port].optional)
      coverage.values[spec.inputs[port].name].emplace(input ? "given" : "absent");
    if (input) notePort(spec, spec.inputs[port], {input.dtype(), input.shape()}, copies, coverage);
  }
  for (std::size_t port = 0; port < spec.outputs.size(); ++port)
    notePort(spec, spec.outputs[port], problem.outputs[port], copies, coverage);
  for (const auto& [name, value] : problem.params) {
    if (const auto* choice = std::get_if<std::string>(&value)) {
      coverage.values[name].insert(*choice);
    } else {
      const auto* integer = std::get_if<std::int64_t>(&value);
      widen(coverage, name, integer != nullptr ? static_cast<double>(*integer) : std::get<double>(value));
    }
  }
}

}  // namespace ks
