#include "profiling/worker/user_code/folder_op.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"
#include "kernels/core/footprint.h"
#include "kernels/core/precision.h"
#include "kernels/core/random.h"
#include "kernels/harness/points/layouts.h"
#include "profiling/worker/user_code/folder_op_sizes.h"
#include "profiling/worker/user_code/real_inputs.h"
#include "profiling/worker/user_code/user_op.h"

namespace ks {
namespace {

constexpr std::size_t kMaxElements = 1 << 30;

double numberOf(const ParamValue& value, const Params& params) {
  if (const auto* name = std::get_if<std::string>(&value)) return numberOf(params.at(*name), params);
  return std::holds_alternative<double>(value) ? std::get<double>(value)
                                               : static_cast<double>(std::get<std::int64_t>(value));
}

// The parameters' lengths, and the upper bound of each data-dependent axis.
Axes boundedAxes(const OpFolder& op, const Params& params) {
  Axes axes = axesOf(params);
  for (const auto& [axis, bound] : op.upperBounds)
    axes[axis] = std::clamp(std::ceil(evaluateFormula(bound, axes).value_or(1)), 1.0, 0x1p40);
  return axes;
}

Shape shapeOf(const PortSpec& port, const Axes& axes) {
  Shape shape;
  for (const Axis& axis : port.axes)
    shape.push_back(axis.isFixed() ? axis.length : std::llround(axes.at(axis.name)));
  if (byteCount(DType::UInt8, shape) > kMaxElements)
    throw InputError(fmt::format("'{}' would have the shape {}, which is more than 2^30 elements", port.name,
                                 toString(shape)));
  return shape;
}

Array generate(const PortSpec& port, const Fill& fill, const Params& params, Random& random) {
  const double first = numberOf(fill.first, params);
  const double second = numberOf(fill.second, params);
  const DType dtype = typeOf(port);
  if (info(dtype).code == KS_TYPE_INT) {
    if (second < first + 1)
      throw InputError(fmt::format("'{}' has no integers from {} up to {}", port.name, first, second));
    Array array(DType::Int64, shapeOf(port, axesOf(params)));
    std::generate_n(array.data<std::int64_t>(), array.size(),
                    [&] { return random.integer(std::llround(first), std::llround(second) - 1); });
    return castTo(array, dtype);
  }
  Array array(DType::Float32, shapeOf(port, axesOf(params)));
  std::generate_n(array.data<float>(), array.size(), [&] {
    return static_cast<float>(fill.normal ? first + second * random.normal()
                                          : std::lerp(first, second, random.uniform()));
  });
  return narrowed(array, dtype);
}

class FolderOp : public UserOp {
 public:
  FolderOp(const OpFolder& folder, const UserVariant& reference, DeviceId device)
      : UserOp(folder.spec, reference, device), folder_(folder) {
    chosenTolerance = folder.tolerance;
    readsAll = folder.readsAll;
    roles = folder.roles;
  }

  Axes axesOf(const Arrays& /*input*/, const Params& params) const override {
    return boundedAxes(folder_, params);
  }

  Params resolve(const Arrays& input, Params params) const override {
    params = withSizesOfInput(folder_, input, params);
    const Axes axes = boundedAxes(folder_, params);
    requireMemoryFor(*this, axes);
    for (const auto* ports : {&spec.inputs, &spec.outputs}) {
      for (const auto& port : *ports) shapeOf(port, axes);
    }
    return params;
  }

  Problem problem(const Arrays& input, const Params& params) const override {
    return generated(params, 1, &input);
  }

  Problem captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                   const Params& given) const override {
    Params params = given;
    for (std::size_t port = 0; port < ports.size(); ++port) {
      const auto& axes = spec.inputs[port].axes;
      for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        if (axes[axis].isNamed()) params[axes[axis].name] = ports[port].dim(axis);
      }
    }
    Problem problem = withOutputs(params, ports);
    for (std::size_t port = 0; port < ports.size(); ++port)
      problem.inputs[port] = castTo(ports[port], typeOf(spec.inputs[port]));
    return problem;
  }

  std::vector<TestCase> edgeCases() const override {
    std::vector<TestCase> cases = casesOf(edgeParams(spec));
    if (findSource(spec, port_source::kPoints)) addClouds(cases);
    return cases;
  }
  std::vector<TestCase> stressCases() const override { return casesOf(stressParams(spec)); }
  Problem randomCase(std::uint64_t seed) const override {
    return generated(randomParams(spec, seed), seed + 1000);
  }

  std::vector<LargeCase> largeCases() const override {
    std::vector<LargeCase> cases;
    for (const auto& [name, params] : largeParams(spec))
      cases.push_back({name, [this, params] { return generated(params, 1); },
                       hostBytesFor(*this, boundedAxes(folder_, params))});
    return cases;
  }

 private:
  // Parameters that leave an output empty, or an integer input without a range of values, are skipped.
  std::vector<TestCase> casesOf(const std::vector<NamedParams>& list) const {
    std::vector<TestCase> cases;
    for (const auto& [name, params] : list) {
      try {
        Problem problem = generated(params, cases.size() + 2);
        if (problem.outputBytes() > 0) cases.push_back({name, std::move(problem), {}});
      } catch (const InputError&) {
        continue;
      }
    }
    return cases;
  }

  // The largest case again, on a surface and on dense clusters. Neither has ties, which an op may break as it
  // likes.
  void addClouds(std::vector<TestCase>& cases) const {
    if (cases.empty()) return;
    const Params params = std::ranges::max(cases, {}, [](const TestCase& edge) {
                            return edge.problem.inputBytes();
                          }).problem.params;
    for (const Layout layout : {Layout::Sphere, Layout::Clusters}) {
      Random random(cases.size());
      Problem problem = generated(params, cases.size() + 2);
      for (std::size_t port = 0; port < spec.inputs.size(); ++port) {
        if (spec.inputs[port].source != port_source::kPoints) continue;
        const Shape& shape = problem.inputs[port].shape();
        const std::int64_t count = problem.inputs[port].size();
        const Arrays cloud{{"points", makeClouds(layout, 1, count, random).reshaped({count, 3})},
                           {"intensity", Array(DType::Float32, {count})}};
        problem.inputs[port] = takeFromInput(folder_, port, shape, cloud);
      }
      cases.push_back({kLayoutNames.at(static_cast<std::size_t>(layout)), std::move(problem), {}});
    }
  }

  Problem withOutputs(const Params& params, std::vector<Array> inputs) const {
    Problem problem{params, std::move(inputs), {}, {}};
    const Axes axes = boundedAxes(folder_, params);
    for (const auto& port : spec.outputs) problem.outputs.push_back({typeOf(port), shapeOf(port, axes)});
    return problem;
  }

  // Without an input, the ports that would come from it are generated too.
  Problem generated(const Params& params, std::uint64_t seed, const Arrays* input = nullptr) const {
    Random random(seed);
    Problem problem = withOutputs(params, std::vector<Array>(spec.inputs.size()));
    for (std::size_t port = 0; port < spec.inputs.size(); ++port) {
      Array& values = problem.inputs[port];
      if (input != nullptr && !spec.inputs[port].source.empty())
        values = takeFromInput(folder_, port, shapeOf(spec.inputs[port], ks::axesOf(params)), *input);
      if (!values) values = generate(spec.inputs[port], folder_.fills[port], params, random);
    }
    if (const auto points = findSource(spec, port_source::kPoints); points && input != nullptr)
      problem.context = attributesOfPoints(spec, *points, problem.inputs[*points].shape(), *input);
    return problem;
  }

  OpFolder folder_;
};

}  // namespace

std::unique_ptr<Op> makeFolderOp(const OpFolder& folder, const UserVariant& reference, DeviceId device) {
  return std::make_unique<FolderOp>(folder, reference, device);
}

}  // namespace ks
