#include "profiling/worker/user_code/user_op.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"
#include "kernels/core/precision.h"
#include "kernels/core/views.h"
#include "kernels/harness/dense/dense_op.h"
#include "kernels/harness/error_tally.h"
#include "kernels/libtorch/results.h"
#include "profiling/user_code/op_folder.h"
#include "profiling/worker/user_code/drawn_outputs.h"

namespace ks {
namespace {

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
  std::size_t bytes = readsAll ? problem.inputBytes() : 0;
  if (spec.returnedOutputs() == spec.outputs.size()) return bytes + problem.outputBytes();
  for (std::size_t port = 0; port < std::min(spec.returnedOutputs(), problem.exact.size()); ++port)
    bytes += byteCount(problem.outputs[port].dtype, problem.exact[port].values.shape());
  return bytes;
}

Outputs UserOp::reordered(const Problem& problem, const Outputs& expected, Outputs actual,
                          const std::vector<std::size_t>& omitted) const {
  if (roles.anyOrder.empty() || actual == expected) return actual;
  return EntryPairing{spec, roles, exactOf(problem, expected)}.reordered(std::move(actual), omitted);
}

Judgement UserOp::judgeLengths(const Problem& problem, const Outputs& expected, const Outputs& actual) const {
  for (std::size_t port = spec.returnedOutputs(); port < actual.size(); ++port) {
    if (actual[port] == expected[port]) continue;
    const std::string& axis = spec.outputs[port].name;
    const std::int64_t wanted = expected[port].values<std::int64_t>()[0];
    const std::int64_t got = actual[port].values<std::int64_t>()[0];
    const auto unmatched = EntryPairing{spec, roles, exactOf(problem, expected)}.unmatched(axis, actual);
    return {
        Verdict::Wrong,
        fmt::format(
            "{} is {}, not {}; it lacks {} of the reference's entries, and has {} that the reference lacks",
            axis, got, wanted, unmatched.expected.size(), unmatched.actual.size()),
        {{axis, 0, static_cast<double>(wanted), static_cast<double>(got)}}};
  }
  return {};
}

Judgement UserOp::validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const {
  const auto& exact = exactOf(problem, expected);
  Judgement worst = judgeLengths(problem, expected, actual);
  if (!isRight(worst.verdict)) return worst;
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

// A case is shown in 3D where it can be, unless only an image has its errors.
StoredArrays UserOp::keep(const Problem& problem, const Outputs& outputs, bool full) const {
  const EntryPairing expected{spec, roles, exactOf(problem, outputs)};
  DrawnArrays images = drawImages({expected, problem, outputs, full});
  DrawnArrays points = drawPoints({expected, problem, outputs, full});
  if (points.hasErrors || !images.hasErrors) images.arrays.merge(points.arrays);
  return keptWithPicture(outputs, images.arrays, full);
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
    const auto returned = std::span(expected).first(spec.returnedOutputs());
    values.resize(std::min(values.size(), returned.size()));
    if (std::ranges::equal(values, returned, {}, &Array::size, &Array::size)) return values;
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
  const auto beside = [&](Outputs wide) {
    wide.resize(expected.size());
    std::vector<Exact> exact;
    exact.reserve(wide.size());
    for (std::size_t port = 0; port < wide.size(); ++port)
      exact.push_back(withTolerances(wide[port], expected[port], toleranceFor(problem)));
    return exact;
  };
  if (!values.empty() && !roles.anyOrder.empty()) {
    for (std::size_t port = 0; port < values.size(); ++port)
      values[port] = values[port].reshaped(expected[port].shape());
    values = EntryPairing{spec, roles, beside({})}.reordered(values);
  }
  problem.exact = beside(values);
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
  if (isInteger(expected.dtype()) || expected.size() == 0) return nullptr;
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
