#include "kernels/core/workloads.h"

#include <algorithm>

#include "kernels/core/precision.h"

namespace ks {
namespace {

constexpr char kBeforePrecision = '@';

}  // namespace

WorkloadName WorkloadName::parse(const std::string& name) {
  const auto at = name.find(kBeforePrecision);
  return {name.substr(0, at), at == std::string::npos ? "" : name.substr(at + 1)};
}

std::string WorkloadName::text() const {
  return precision.empty() ? standard : standard + kBeforePrecision + precision;
}

bool hasFloat32Twin(const OpSpec& spec, const std::string& workload) {
  return (workload.ends_with("_fp16") || workload.ends_with("_bf16")) &&
         std::ranges::count(spec.workloads, workload.substr(0, workload.rfind('_'))) > 0;
}

Problem withPrecision(const OpSpec& spec, Problem problem, DType dtype) {
  problem.params[kPrecision] = std::string(info(dtype).name);
  for (std::size_t port = 0; port < problem.inputs.size(); ++port) {
    if (spec.inputs[port].accepts(DType::Float16))
      problem.inputs[port] = narrowed(widened(problem.inputs[port]), dtype);
  }
  for (std::size_t port = 0; port < problem.outputs.size(); ++port) {
    if (spec.outputs[port].accepts(DType::Float16)) problem.outputs[port].dtype = dtype;
  }
  return problem;
}

Problem workloadProblem(const Op& op, const std::string& name, const Arrays& sweep) {
  const auto [standard, precision] = WorkloadName::parse(name);
  Problem problem = op.workload(standard, sweep);
  if (precision.empty()) return problem;
  return withPrecision(op.spec, std::move(problem), parseDType(precision));
}

}  // namespace ks
