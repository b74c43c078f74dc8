#include "profiling/worker/user_code/user_op.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"
#include "kernels/core/precision.h"
#include "kernels/core/views.h"
#include "kernels/harness/dense/dense_op.h"
#include "kernels/harness/dense/maps.h"
#include "kernels/harness/error_tally.h"
#include "kernels/libtorch/results.h"
#include "profiling/user_code/op_folder.h"

namespace ks {
namespace {

constexpr std::int64_t kMaxLayers = 8;
// About twice the rounding of TF32 and float16.
constexpr double kLowerPrecisionTolerance = 1e-3;

bool isInteger(DType dtype) { return info(dtype).code == KS_TYPE_INT || info(dtype).code == KS_TYPE_UINT; }

}  // namespace

UserOp::UserOp(OpSpec description, const UserVariant& reference, DeviceId device) : device_(device) {
  spec = std::move(description);
  userVariants[std::string(kReference)] = userVariants[kReferenceOnCpu] = reference;
}

Problem UserOp::workload(const std::string& /*name*/, const Arrays& /*sweep*/) const {
  throw InputError(spec.name + " has no standard workloads");
}

bool UserOp::allowsLowerPrecision() const { return chosenTolerance >= kLowerPrecisionTolerance; }

std::size_t UserOp::minTrafficBytes(const Problem& problem) const {
  return (readsAll ? problem.inputBytes() : 0) + problem.outputBytes();
}

Judgement UserOp::validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const {
  const auto& exact = exactOf(problem, expected);
  Judgement worst;
  for (std::size_t port = 0; port < actual.size(); ++port) {
    Judgement found = judgePort(port, exact[port], expected[port], actual[port]);
    if (port == 0 || found.verdict > worst.verdict) worst = std::move(found);
  }
  if (!isRight(worst.verdict) || actual == expected) return worst;
  for (std::size_t port = 0; port < actual.size(); ++port) {
    if (const char* trivial = trivialOutputThatPasses(port, exact[port], expected[port])) {
      worst =
          faulty(fault::kTolerance,
                 fmt::format("{} would pass as '{}' too, so the check proves nothing; lower the tolerance",
                             trivial, spec.outputs[port].name));
      worst.verdict = Verdict::Error;
    }
  }
  return worst;
}

// An output's last two axes are the map's rows and columns. A strip that is too thin to see is wrapped into
// a square.
StoredArrays UserOp::keep(const Problem& problem, const Outputs& outputs, bool full) const {
  Outputs floats;
  for (const Array& output : outputs) floats.push_back(castTo(output, DType::Float32));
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

Outputs UserOp::evaluateReference(std::span<const Array> inputs, const Params& params) const {
  return evaluate(userVariants.at(std::string(kReference)).torchCallable, inputs, paramsOf(spec, params),
                  device_.isGpu() ? std::optional(device_.index) : std::nullopt);
}

// Empty if the reference cannot run so, or if that changes an output's size.
Outputs UserOp::inFloat64(const Problem& problem, const Outputs& expected) const {
  std::vector<Array> inputs;
  inputs.reserve(problem.inputs.size());
  for (const auto& input : problem.inputs)
    inputs.push_back(!input || isInteger(input.dtype()) ? input : castTo(input, DType::Float64));
  std::string why = "gives outputs of other sizes";
  try {
    Outputs values = evaluateReference(inputs, problem.params);
    values.resize(std::min(values.size(), expected.size()));
    if (std::ranges::equal(values, expected, {}, &Array::size, &Array::size)) return values;
  } catch (const std::exception& error) {
    const std::string_view what = error.what();
    why = fmt::format("fails ({})", what.substr(0, what.find('\n')));
  }
  fmt::print(stderr, "in float64 the reference {}, so its ordinary output is the expected result\n", why);
  return {};
}

const std::vector<Exact>& UserOp::exactOf(const Problem& problem, const Outputs& expected) const {
  if (!problem.exact.empty()) return problem.exact;
  Outputs values = inFloat64(problem, expected);
  values.resize(expected.size());
  for (std::size_t port = 0; port < values.size(); ++port)
    problem.exact.push_back(withTolerances(values[port], expected[port], toleranceFor(problem)));
  return problem.exact;
}

Judgement UserOp::judgePort(std::size_t port, const Exact& exact, const Array& expected,
                            const Array& actual) const {
  const std::string& name = spec.outputs[port].name;
  if (isInteger(actual.dtype())) {
    const Array wanted = castTo(expected, DType::Int64);
    const Array got = castTo(actual, DType::Int64);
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
const char* UserOp::trivialOutputThatPasses(std::size_t port, const Exact& exact,
                                            const Array& expected) const {
  if (isInteger(expected.dtype())) return nullptr;
  const auto values = exact.values.values<double>();
  const auto [low, high] = std::ranges::minmax(values);
  // Such as the gradient of a bias before a normalisation, which is zero but for rounding.
  if (high - low < 1e-3 * std::ranges::min(exact.tolerances.values<float>()) && chosenTolerance == 0)
    return nullptr;
  if (!(high - low > 1e3 * roundingOf(high, DType::Float32)) || values.size() < 16) return nullptr;
  if (isRight(judgePort(port, exact, expected, Array(DType::Float32, expected.shape())).verdict))
    return "all zeros";
  Array shuffled = Array::fromBytes(DType::Float32, expected.shape(), widened(expected).bytes());
  std::shuffle(shuffled.data<float>(), shuffled.data<float>() + shuffled.size(), std::mt19937(values.size()));
  return isRight(judgePort(port, exact, expected, shuffled).verdict) ? "the right values, shuffled,"
                                                                     : nullptr;
}

}  // namespace ks
