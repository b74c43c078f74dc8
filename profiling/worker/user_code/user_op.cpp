#include "profiling/worker/user_code/user_op.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/core/error.h"
#include "kernels/core/footprint.h"
#include "kernels/core/precision.h"
#include "kernels/core/views.h"
#include "kernels/harness/dense/dense_op.h"
#include "kernels/harness/dense/maps.h"
#include "kernels/harness/error_tally.h"
#include "profiling/worker/user_code/user_op_sizes.h"

namespace ks {
namespace {

constexpr std::size_t kMaxElements = 1 << 30;
// This allows for a few hundred float32 roundings in a row, or a long sum.
constexpr double kDefaultTolerance = 1e-4;
constexpr double kHalfRoundings = 8;
constexpr std::int64_t kMaxLayers = 8;

bool isInteger(DType dtype) { return info(dtype).code == KS_TYPE_INT; }

template <class T>
Array converted(const Array& array) {
  const auto from = [&](auto values) {
    return Array::of(array.shape(), std::vector<T>(values.begin(), values.end()));
  };
  if (array.dtype() == DType::Int32) return from(array.values<std::int32_t>());
  if (array.dtype() == DType::Int64) return from(array.values<std::int64_t>());
  return array.dtype() == DType::Float64 ? from(array.values<double>())
                                         : from(widened(array).values<float>());
}

double numberOf(const ParamValue& value, const Params& params) {
  if (const auto* name = std::get_if<std::string>(&value)) return numberOf(params.at(*name), params);
  return std::holds_alternative<double>(value) ? std::get<double>(value)
                                               : static_cast<double>(std::get<std::int64_t>(value));
}

Shape shapeOf(const PortSpec& port, const Params& params) {
  Shape shape;
  for (const Axis& axis : port.axes)
    shape.push_back(axis.isFixed() ? axis.length : integerParam(params, axis.name));
  if (byteCount(DType::UInt8, shape) > kMaxElements)
    throw InputError(fmt::format("'{}' would have the shape {}, which is more than 2^30 elements", port.name,
                                 toString(shape)));
  return shape;
}

Array generate(const PortSpec& port, const Fill& fill, const Params& params, Random& random) {
  const double first = numberOf(fill.first, params);
  const double second = numberOf(fill.second, params);
  const DType dtype = typeOf(port);
  if (isInteger(dtype)) {
    if (second < first + 1)
      throw InputError(fmt::format("'{}' has no integers from {} up to {}", port.name, first, second));
    Array array(DType::Int64, shapeOf(port, params));
    std::generate_n(array.data<std::int64_t>(), array.size(),
                    [&] { return random.integer(std::llround(first), std::llround(second) - 1); });
    return dtype == DType::Int32 ? converted<std::int32_t>(array) : array;
  }
  Array array(DType::Float32, shapeOf(port, params));
  std::generate_n(array.data<float>(), array.size(), [&] {
    return static_cast<float>(fill.normal ? first + second * random.normal()
                                          : std::lerp(first, second, random.uniform()));
  });
  return narrowed(array, dtype);
}

// An element's tolerance is `relative * (|value - mean| + mean absolute deviation)`, plus a few roundings of
// the value itself, so that neither an offset nor an outlier widens it. It is infinite where the dtype cannot
// hold the value.
Exact withTolerances(const Array& values, DType dtype, double relative) {
  Exact exact{values, Array(DType::Float32, values.shape())};
  if (isInteger(dtype)) return exact;
  std::vector<double> finite;
  std::ranges::copy_if(values.values<double>(), std::back_inserter(finite),
                       [](double value) { return std::isfinite(value); });
  const auto count = static_cast<double>(std::max<std::size_t>(finite.size(), 1));
  const double mean = std::reduce(finite.begin(), finite.end()) / count;
  double spread = 0;
  for (const double value : finite) spread += std::abs(value - mean) / count;
  if (relative == 0) relative = std::max(kDefaultTolerance, kHalfRoundings * roundingOf(1, dtype));
  if (spread == 0 || finite.size() < 16) spread += std::abs(mean);
  auto* tolerance = exact.tolerances.data<float>();
  for (const double value : values.values<double>()) {
    const bool fits = std::abs(value) <= largestOf(dtype);
    *tolerance++ = fits ? static_cast<float>(relative * (std::abs(value - mean) + spread) +
                                             kHalfRoundings * roundingOf(value, dtype))
                        : INFINITY;
  }
  return exact;
}

class UserOp : public Op {
 public:
  UserOp(const OpFolder& folder, const TorchCallable& reference) : folder_(folder) {
    spec = folder.spec;
    userVariants[std::string(kReference)] = userVariants[kReferenceOnCpu] = {reference, {}};
  }

  Axes axesOf(const Arrays& /*input*/, const Params& params) const override { return ks::axesOf(params); }

  Params resolve(const Arrays& /*input*/, Params params) const override {
    requireMemoryFor(*this, ks::axesOf(params));
    for (const auto* ports : {&spec.inputs, &spec.outputs}) {
      for (const auto& port : *ports) shapeOf(port, params);
    }
    return params;
  }

  Problem problem(const Arrays& /*input*/, const Params& params) const override {
    return generated(params, 1);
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
    for (std::size_t port = 0; port < ports.size(); ++port) {
      if (const DType dtype = typeOf(spec.inputs[port]); !isInteger(dtype))
        problem.inputs[port] = narrowed(ports[port], dtype);
    }
    return problem;
  }

  Problem workload(const std::string& /*name*/, const Arrays& /*sweep*/) const override {
    throw InputError(spec.name + " has no standard workloads");
  }

  bool validatesReference() const override { return true; }

  Judgement validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const override {
    const auto& exact = exactOf(problem, expected);
    Judgement worst;
    for (std::size_t port = 0; port < actual.size(); ++port) {
      Judgement found = judgePort(port, exact[port], expected[port], actual[port]);
      if (port == 0 || found.verdict > worst.verdict) worst = std::move(found);
    }
    if (!isRight(worst.verdict) || actual == expected) return worst;
    for (std::size_t port = 0; port < actual.size(); ++port) {
      if (const char* trivial = trivialOutputThatPasses(port, exact[port], expected[port])) {
        worst = faulty(
            fault::kTolerance,
            fmt::format(
                "{} would pass as '{}' too, so the check proves nothing; lower the tolerance in spec.json",
                trivial, spec.outputs[port].name));
        worst.verdict = Verdict::Error;
      }
    }
    return worst;
  }

  Metrics metrics(const Problem& /*problem*/, const Outputs& /*outputs*/) const override { return {}; }

  std::size_t minTrafficBytes(const Problem& problem) const override {
    return (folder_.readsAll ? problem.inputBytes() : 0) + problem.outputBytes();
  }

  // An output's last two axes are the map's rows and columns. A strip that is too thin to see is wrapped into
  // a square.
  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override {
    Outputs floats;
    std::ranges::transform(outputs, std::back_inserter(floats), converted<float>);
    Maps maps(spec, problem, floats, exactOf(problem, outputs));
    for (std::size_t port = 0; port < floats.size(); ++port) {
      const Shape& shape = floats[port].shape();
      Maps::Grid grid{1, shape.size() > 1 ? shape[shape.size() - 2] : 1, shape.back()};
      if (std::max(grid.height, grid.width) > 16 * std::min(grid.height, grid.width))
        grid = Maps::square(1, floats[port].size());
      const auto area = grid.height * grid.width;
      grid.layers = std::clamp<std::int64_t>(floats[port].size() / area, 1, kMaxLayers);
      const auto map = maps.add(spec.outputs[port].name, grid);
      maps.fold(port, [&](std::int64_t i) {
        return Maps::Cell{map, i / area % grid.layers, i % area / grid.width, i % grid.width,
                          i / area < grid.layers};
      });
    }
    return keptWithMaps(outputs, maps, full);
  }

  std::vector<TestCase> edgeCases() const override { return casesOf(edgeParams(spec)); }
  std::vector<TestCase> stressCases() const override { return casesOf(stressParams(spec)); }
  Problem randomCase(std::uint64_t seed) const override {
    return generated(randomParams(spec, seed), seed + 1000);
  }

  std::vector<LargeCase> largeCases() const override {
    std::vector<LargeCase> cases;
    for (const auto& [name, params] : largeParams(spec))
      cases.push_back(
          {name, [this, params] { return generated(params, 1); }, hostBytesFor(*this, ks::axesOf(params))});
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

  Problem withOutputs(const Params& params, std::vector<Array> inputs) const {
    Problem problem{params, std::move(inputs), {}, {}};
    for (const auto& port : spec.outputs) problem.outputs.push_back({typeOf(port), shapeOf(port, params)});
    return problem;
  }

  Problem generated(const Params& params, std::uint64_t seed) const {
    Random random(seed);
    std::vector<Array> inputs;
    inputs.reserve(spec.inputs.size());
    for (const auto& port : spec.inputs)
      inputs.push_back(generate(port, folder_.fills[inputs.size()], params, random));
    return withOutputs(params, std::move(inputs));
  }

  const std::vector<Exact>& exactOf(const Problem& problem, const Outputs& expected) const {
    if (!problem.exact.empty()) return problem.exact;
    std::vector<Array> inputs;
    inputs.reserve(problem.inputs.size());
    for (const auto& input : problem.inputs)
      inputs.push_back(isInteger(input.dtype()) ? input : converted<double>(input));
    Outputs values;
    for (const auto& output : problem.outputs) values.emplace_back(DType::Float64, output.shape);
    const auto inputViews = viewsOf(inputs);
    const auto outputViews = viewsOf(values);
    const auto params = paramsOf(spec, problem.params);
    const KsCall call = callOf(inputViews, outputViews, params);
    bool ranInFloat64 = true;
    try {
      userVariants.at(std::string(kReference)).torchCallable(call)();
    } catch (const std::exception&) {
      ranInFloat64 = false;
      fmt::print(
          stderr,
          "the reference does not run in float64 on the CPU, so its output is used as the expected result\n");
    }
    for (std::size_t port = 0; port < values.size(); ++port) {
      const DType dtype = problem.outputs[port].dtype;
      problem.exact.push_back(
          withTolerances(ranInFloat64 && !isInteger(dtype) ? values[port] : converted<double>(expected[port]),
                         dtype, folder_.tolerance));
    }
    return problem.exact;
  }

  Judgement judgePort(std::size_t port, const Exact& exact, const Array& expected,
                      const Array& actual) const {
    const std::string& name = spec.outputs[port].name;
    if (isInteger(actual.dtype())) {
      const Array wanted = converted<std::int64_t>(expected);
      const Array got = converted<std::int64_t>(actual);
      const auto [a, b] = std::ranges::mismatch(wanted.values<std::int64_t>(), got.values<std::int64_t>());
      const auto index = a - wanted.values<std::int64_t>().begin();
      if (index == wanted.size()) return {};
      return {Verdict::Wrong,
              fmt::format("{} is {}, not {}", placeOf(name, actual.shape(), index), *b, *a),
              {{name, index, static_cast<double>(*a), static_cast<double>(*b)}}};
    }
    const Array values = widened(actual);
    ErrorTally tally(name, exact.values, values);
    std::int64_t index = 0;
    for (const float tolerance : exact.tolerances.values<float>()) tally.add(index++, tolerance);
    return tally.judgement([&](std::int64_t element) { return placeOf(name, values.shape(), element); });
  }

  // Names a trivially wrong output that the tolerance would accept, or is null. An expected output that is
  // constant is not tested.
  const char* trivialOutputThatPasses(std::size_t port, const Exact& exact, const Array& expected) const {
    if (isInteger(expected.dtype())) return nullptr;
    const auto values = exact.values.values<double>();
    const auto [low, high] = std::ranges::minmax(values);
    if (!(high - low > 1e3 * roundingOf(high, DType::Float32)) || values.size() < 16) return nullptr;
    if (isRight(judgePort(port, exact, expected, Array(DType::Float32, expected.shape())).verdict))
      return "all zeros";
    Array shuffled = converted<float>(expected);
    std::shuffle(shuffled.data<float>(), shuffled.data<float>() + shuffled.size(),
                 std::mt19937(values.size()));
    return isRight(judgePort(port, exact, expected, shuffled).verdict) ? "the right values, shuffled,"
                                                                       : nullptr;
  }

  OpFolder folder_;
};

}  // namespace

std::unique_ptr<Op> makeUserOp(const OpFolder& folder, const TorchCallable& reference) {
  return std::make_unique<UserOp>(folder, reference);
}

}  // namespace ks
