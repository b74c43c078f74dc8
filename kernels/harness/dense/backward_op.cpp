#include "kernels/harness/dense/backward_op.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "kernels/core/precision.h"
#include "kernels/core/views.h"

namespace ks {

Problem BackwardOp::backwardOf(const Problem& forward, const Array& gradient) const {
  Problem problem{
      .params = forward.params, .inputs = forward.inputs, .outputs = {}, .context = forward.context};
  problem.inputs.insert(problem.inputs.begin(), narrowed(gradient, forward.outputs[0].dtype));
  problem.inputs.resize(spec.inputs.size());
  for (const std::size_t port : differentiable_)
    problem.outputs.push_back({forward.inputs[port].dtype(), forward.inputs[port].shape()});
  return problem;
}

// The two specs begin with the same parameters: those that a launcher reads.
Array BackwardOp::outputOf(const Problem& forward) const {
  return widened(callOnHost(forward_->kernels.at("cpu"), forward, paramsOf(spec, forward.params))[0]);
}

Problem BackwardOp::withNoise(const Problem& forward) const {
  Random random(7);
  return backwardOf(forward, normalArray(forward.outputs[0].shape, random));
}

Params BackwardOp::resolve(const Arrays& input, Params params) const {
  return forward_->resolve(input, std::move(params));
}

Axes BackwardOp::axesOf(const Arrays& input, const Params& params) const {
  return forward_->axesOf(input, params);
}

Problem BackwardOp::problem(const Arrays& input, const Params& params) const {
  const Problem forward = forward_->problem(input, params);
  return backwardOf(forward, outputOf(forward));
}

Problem BackwardOp::captured(const std::vector<Array>& ports, const Arrays& tensors,
                             const Params& params) const {
  const Problem forward = forward_->captured({ports.begin() + 1, ports.end()}, tensors, params);
  if (ports[0].shape() != forward.outputs[0].shape) {
    throw InputError(fmt::format("'gradient' has the shape {}, and must have the output's, {}",
                                 toString(ports[0].shape()), toString(forward.outputs[0].shape)));
  }
  return backwardOf(forward, ports[0]);
}

Problem BackwardOp::workload(const std::string& name, const Arrays& sweep) const {
  return withNoise(forward_->workload(name, sweep));
}

std::vector<TestCase> BackwardOp::withNoise(const std::vector<TestCase>& forwards) const {
  std::vector<TestCase> cases;
  cases.reserve(forwards.size());
  for (const auto& forward : forwards) cases.push_back({forward.name, withNoise(forward.problem), {}});
  return cases;
}

std::vector<TestCase> BackwardOp::edgeCases() const { return withNoise(forward_->edgeCases()); }

std::vector<TestCase> BackwardOp::stressCases() const { return withNoise(forward_->stressCases()); }

std::vector<LargeCase> BackwardOp::largeCases() const {
  auto cases = forward_->largeCases();
  for (LargeCase& large : cases) {
    large.make = [this, forward = large.make] {
      const Problem problem = withNoise(forward());
      return withExactSums(problem).value_or(problem);
    };
  }
  return cases;
}

Problem BackwardOp::randomCase(std::uint64_t seed) const { return withNoise(forward_->randomCase(seed)); }

TestCase BackwardOp::knownCase(const std::string& name, const std::vector<float>& gradient,
                               const std::vector<std::vector<float>>& answers) const {
  const auto cases = forward_->edgeCases();
  const Problem& forward = cases.at(std::ranges::find(cases, name, &TestCase::name) - cases.begin()).problem;
  TestCase known{name + "_known", backwardOf(forward, Array::of(forward.outputs[0].shape, gradient)), {}};
  for (std::size_t port = 0; port < answers.size(); ++port)
    known.known.push_back(Array::of(known.problem.outputs[port].shape, answers[port]));
  return known;
}

}  // namespace ks
