#include "profiling/worker/python/problem_op.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "kernels/core/error.h"
#include "kernels/core/footprint.h"
#include "kernels/core/pictures/map_arrays.h"
#include "kernels/core/precision.h"
#include "kernels/libtorch/results.h"
#include "profiling/user_code/op_folder.h"
#include "profiling/worker/user_code/user_op.h"

namespace ks {
namespace {

// The key of a problem's context that holds its own tolerance, where it has one.
constexpr const char* kCaseTolerance = "tolerance";

class ProblemOp : public UserOp {
 public:
  ProblemOp(const Interpreter& python, const OpSpec& description, const Json& json)
      : UserOp(description, python.variantOf(json.at("functions").at(kReference), description),
               DeviceId::parse(json.at("device").get<std::string>())),
        python_(python),
        defaultTolerance_(json.at("default_tolerance")) {
    chosenTolerance = json.at("tolerance");
    for (const auto& [name, function] : json.at("functions").items()) {
      if (name != kReference) userVariants[name] = python.variantOf(function, spec);
    }
    spec.input = kGenerated;
    spec.view = MapArrays::kSpecView;
    for (const PortSpec& port : spec.outputs)
      spec.maps.push_back({port.name, port.name, "", "item", "value"});
  }

  // Its shapes are whatever Python makes of the parameters, so `resolve` checks the memory itself.
  Axes axesOf(const Arrays& /*input*/, const Params& /*params*/) const override { return {}; }

  Params resolve(const Arrays& /*input*/, Params params) const override {
    const Json sizes = python_.ask("count_elements", {{"op", spec.name}, {"params", toJson(params)}});
    try {
      requireMemoryFor(*this, sizes.at("inputs"), sizes.at("outputs"));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}{}", error.what(), sizes.at("advice").get<std::string>()));
    }
    return params;
  }

  Problem problem(const Arrays& /*input*/, const Params& params) const override {
    return generated({{"params", toJson(params)}});
  }

  Problem captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                   const Params& given) const override {
    Problem problem{given, {}, {}, {}};
    for (std::size_t port = 0; port < ports.size(); ++port) {
      problem.inputs.push_back(castTo(ports[port], typeOf(spec.inputs[port])));
      const auto& axes = spec.inputs[port].axes;
      for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        if (axes[axis].isNamed()) problem.params[axes[axis].name] = ports[port].dim(axis);
      }
    }
    try {
      return withOutputs(std::move(problem));
    } catch (const KernelError& error) {
      throw InputError(fmt::format("the reference fails on these tensors: {}", error.what()));
    }
  }

  std::vector<TestCase> edgeCases() const override { return casesOf("short"); }
  std::vector<TestCase> stressCases() const override { return casesOf("long"); }
  Problem randomCase(std::uint64_t seed) const override {
    return generated(python_.ask("random_case", {{"op", spec.name}, {"seed", seed}}));
  }

  std::vector<LargeCase> largeCases() const override {
    std::vector<LargeCase> cases;
    for (const Json& each : python_.ask("list_cases", {{"op", spec.name}, {"which", "large"}}))
      cases.push_back({each.at("name"), [this, each] { return generated(each); }});
    return cases;
  }

 private:
  ToleranceRule toleranceFor(const Problem& problem) const override {
    double relative = chosenTolerance > 0 ? chosenTolerance : defaultTolerance_;
    if (const auto own = problem.context.find(kCaseTolerance); own != problem.context.end())
      relative = std::max(relative, own->second.values<double>()[0]);
    return {relative, /*followsReference=*/true};
  }

  std::vector<TestCase> casesOf(const char* which) const {
    std::vector<TestCase> cases;
    for (const Json& each : python_.ask("list_cases", {{"op", spec.name}, {"which", which}})) {
      try {
        cases.push_back({each.at("name"), generated(each), {}});
      } catch (const KernelError&) {
        continue;  // the reference has run it on the CPU, but cannot on this device
      }
    }
    return cases;
  }

  Problem generated(const Json& recipe) const {
    Problem problem{paramsFromJson(recipe.at("params")), {}, {}, {}};
    const PythonTensors inputs(python_.ask("make_inputs", {{"op", spec.name}, {"case", recipe}}));
    std::ranges::transform(inputs.views(), std::back_inserter(problem.inputs), copyToHost);
    python_.ask("drop_inputs", Json::object());
    if (const double tolerance = recipe.value("tolerance", 0.0); tolerance > 0)
      problem.context[kCaseTolerance] = Array::of<double>({1}, {tolerance});
    return withOutputs(std::move(problem));
  }

  Problem withOutputs(Problem problem) const {
    const Outputs outputs = evaluateReference(problem.inputs, problem.params);
    if (outputs.size() != spec.outputs.size())
      throw KernelError(fmt::format("the reference returns {} tensors at these sizes, and {} at others",
                                    outputs.size(), spec.outputs.size()));
    for (const Array& output : outputs)
      problem.outputs.push_back(
          {typeOf(spec.outputs[problem.outputs.size()]), output.shape().empty() ? Shape{1} : output.shape()});
    return problem;
  }

  Interpreter python_;
  double defaultTolerance_;
};

}  // namespace

std::unique_ptr<Op> makeProblemOp(const Interpreter& python, const Json& description) {
  return std::make_unique<ProblemOp>(python, specFromJson(description.at("spec")), description);
}

}  // namespace ks
