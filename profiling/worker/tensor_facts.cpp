#include "profiling/worker/tensor_facts.h"

#include <algorithm>
#include <cmath>

#include "kernels/core/precision.h"

namespace ks {
namespace {

// Without tolerances, each is taken to be zero.
template <class Expected>
void includeErrors(std::span<const Expected> expected, std::span<const float> tolerances,
                   std::span<const float> actual, MaxErrors& errors) {
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double wanted = expected[i];
    const double tolerance = tolerances.empty() ? 0 : tolerances[i];
    if (actual[i] == wanted || !std::isfinite(tolerance) || (std::isnan(actual[i]) && std::isnan(wanted)))
      continue;
    const double error = std::abs(actual[i] - wanted);
    if (!std::isfinite(error)) {
      errors = {INFINITY, INFINITY};
      return;
    }
    errors.absolute = std::max(errors.absolute, error);
    if (std::abs(wanted) > tolerance) errors.relative = std::max(errors.relative, error / std::abs(wanted));
  }
}

}  // namespace

void noteTensors(const OpSpec& spec, const Problem& problem, const Outputs& expected, const Outputs& actual,
                 Case& row) {
  row.tensors.clear();
  for (std::size_t port = 0; port < spec.inputs.size(); ++port) {
    if (const Array& input = problem.inputs[port])
      row.tensors.push_back({spec.inputs[port].name, input.shape(), std::string(info(input.dtype()).name)});
  }
  std::optional<MaxErrors> errors;
  for (std::size_t port = 0; port < spec.outputs.size(); ++port) {
    if (spec.outputs[port].isCount) continue;
    row.tensors.push_back({spec.outputs[port].name, actual[port].shape(),
                           std::string(info(problem.outputs[port].dtype).name), true});
    if (actual[port].dtype() != DType::Float32 || actual[port].size() != expected[port].size()) continue;
    const auto values = actual[port].values<float>();
    const bool hasFloat64 =
        port < problem.exact.size() && problem.exact[port].values.size() == std::ssize(values);
    if (!hasFloat64 && row.isReference()) continue;
    if (!errors) errors.emplace();
    if (hasFloat64) {
      const Exact& exact = problem.exact[port];
      includeErrors(exact.values.values<double>(), exact.tolerances.values<float>(), values, *errors);
    } else {
      includeErrors(widened(expected[port]).values<float>(), {}, values, *errors);
    }
  }
  row.maxErrors = errors;
}

}  // namespace ks
