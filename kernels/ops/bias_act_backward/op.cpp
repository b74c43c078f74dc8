#include "kernels/ops/bias_act/op.h"

#include <algorithm>

#include "kernels/core/precision.h"
#include "kernels/harness/dense/backward_op.h"
#include "kernels/harness/dense/maps.h"
#include "kernels/harness/error_tally.h"
#include "kernels/harness/integer_values.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/bias_act/formulas.h"

namespace ks::bias_act_backward {
namespace {

// The dtype represents every integer up to this exactly.
double exactLimitOf(DType dtype) { return 1 / roundingOf(1, dtype); }

// For inputs this large, every activation's derivative is 1. Where the rows are so many that a sum would not
// fit its type, each channel takes only some of them, and another channel takes others.
Problem inIntegers(const Params& params, const Shape& shape, DType dtype) {
  constexpr float kFarOut = 32;
  Array x(DType::Float32, shape);
  std::fill_n(x.data<float>(), x.size(), kFarOut);
  Array gradient = smallIntegersLike(x, 1);
  const auto rows = shape[0] * shape[1];
  const auto period =
      static_cast<std::int64_t>(std::ceil(2 * static_cast<double>(rows) / exactLimitOf(dtype)));
  const auto step = std::max<std::int64_t>(period / shape[2], 1);
  for (std::int64_t i = 0; i < gradient.size() && period > 1; ++i) {
    const auto rowsAfter = rows - 1 - (i / shape[2]);
    if ((rowsAfter + (i % shape[2] * step)) % period != 0) gradient.data<float>()[i] = 0;
  }
  return inPrecision({.params = params,
                      .inputs = {gradient, x, Array(DType::Float32, {shape[2]})},
                      .outputs = {{dtype, shape}, {dtype, {shape[2]}}},
                      .context = {}},
                     dtype, {0, 1, 2});
}

// The tolerance of a long sum grows with its terms' number. Where those are small integers, it is only what
// the kernel's own terms are off by. Nothing if there is no such channel, or every one is right.
std::optional<Judgement> validateExactSums(const Exact& terms, const Outputs& actual, DType dtype) {
  const auto channels = actual[1].size();
  const auto given = actual[0].values<float>();
  Array sums(DType::Float64, {channels});
  auto* sum = sums.data<double>();
  std::vector<double> sizes(channels);
  std::vector<double> errors(channels);
  std::int64_t i = 0;
  for (const double term : terms.values.values<double>()) {
    const auto rounded = static_cast<float>(term);
    const auto channel = i % channels;
    sum[channel] += rounded;
    sizes[channel] += rounded == std::trunc(rounded) ? std::abs(rounded) : HUGE_VAL;
    errors[channel] += std::abs(given[i++] - rounded);
  }
  ErrorTally tally("bias_gradient", sums, actual[1]);
  for (std::int64_t c = 0; c < channels; ++c) {
    // A term that is rounded to 16 bits hides what the kernel summed: it may be off by the slope's tolerance.
    const double hidden = dtype == DType::Float32 ? roundingOf(sum[c], dtype) : 32 * kEpsilon * sizes[c];
    const bool exact = sizes[c] > 0 && sizes[c] <= exactLimitOf(dtype);
    tally.add(c, exact ? (4 * errors[c]) + hidden : HUGE_VAL);
  }
  if (tally.worstShare() <= 1) return std::nullopt;
  Judgement judgement =
      tally.judgement([&](std::int64_t c) { return placeOf("bias_gradient", {channels}, c); });
  judgement.reason += "; its terms are small integers, whose sum is exact in any order";
  return judgement;
}

class BiasActBackwardOp : public BackwardOp {
 public:
  BiasActBackwardOp() : BackwardOp(bias_act::makeOp(), {0, 1}) {}

  std::vector<TestCase> edgeCases() const override {
    auto cases = BackwardOp::edgeCases();
    cases.push_back(knownCase("flat_ends", {2, 3, 4, 8}, {{1, 3, 4, 4}, {5, 7}}));
    const Params gelu{{"activation", "gelu"}};
    cases.push_back({"exact_sums", inIntegers(gelu, {9, 20011, 5}, DType::Float32), {}});
    cases.push_back({"exact_sums_in_half", inIntegers(gelu, {3, 1031, 16}, DType::Float16), {}});
    return cases;
  }

  std::vector<LargeCase> largeCases() const override {
    auto cases = BackwardOp::largeCases();
    cases.push_back({"exact_sums_of_8_million_rows",
                     [] { return inIntegers({{"activation", "gelu"}}, {8, 1'000'003, 2}, DType::Float32); },
                     3e9});
    return cases;
  }

  std::optional<Problem> withExactSums(const Problem& problem) const override {
    return inIntegers(problem.params, problem.outputs[0].shape, problem.outputs[0].dtype);
  }

  Judgement validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const override {
    Judgement judgement = DenseOp::validate(problem, expected, actual);
    if (!isRight(judgement.verdict)) return judgement;
    return validateExactSums(exactOf(problem)[0], widened(actual), problem.outputs[0].dtype)
        .value_or(judgement);
  }

 protected:
  // Every activation's second derivative is at most 0.8, which bounds the effect of rounding z. Unfused code
  // sums gradients that are already rounded to the tensors' type; those errors add up as independent ones do,
  // or else in step with the sum.
  std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const override {
    auto answer = blankAnswer(problem);
    const auto kind = bias_act::activationOf(problem.params);
    const DType dtype = problem.outputs[0].dtype;
    const auto gradient = inputs[0].values<float>();
    const auto x = inputs[1].values<float>();
    const auto bias = inputs[2].values<float>();
    auto* values = answer[0].values.data<double>();
    auto* tolerances = answer[0].tolerances.data<float>();
    const double largest = largestOf(dtype);
#pragma omp parallel for
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double z = static_cast<double>(x[i]) + bias[i % bias.size()];
      values[i] = gradient[i] * bias_act::byDefinition(kind, z).slope;
      tolerances[i] = static_cast<float>(
          std::abs(gradient[i]) * (32 * kEpsilon + 0.8 * roundingOf(std::min(std::abs(z), 2.0), dtype)));
      const bool finite = std::abs(z) <= largest && std::abs(values[i]) <= largest;
      if (!finite) tolerances[i] = INFINITY;
    }
    auto* sums = answer[1].values.data<double>();
    std::vector<double> sizes(bias.size());
    std::vector<double> squaredErrors(bias.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double error = tolerances[i] + roundingOf(values[i], dtype);
      sums[i % bias.size()] += values[i];
      sizes[i % bias.size()] += std::abs(values[i]);
      squaredErrors[i % bias.size()] += error * error;
    }
    const auto rows = std::ssize(x) / std::ssize(bias);
    for (std::size_t c = 0; c < bias.size(); ++c) {
      answer[1].tolerances.data<float>()[c] =
          static_cast<float>(longSumError(rows, sizes[c], sums[c]) + 4 * std::sqrt(squaredErrors[c]) +
                             4 * roundingOf(sums[c], dtype));
    }
    return answer;
  }

  void draw(Maps& maps) const override {
    bias_act::drawByInput(maps, "x_gradient", 1);
    const auto grid = Maps::square(1, maps.output(1).size());
    const auto map = maps.add("bias_gradient", grid);
    maps.fold(1, [&](std::int64_t i) { return Maps::Cell{map, 0, i / grid.width, i % grid.width}; });
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<BiasActBackwardOp>();
  op->kernels = KS_VARIANTS_OF(bias_act_backward);
  return op;
}

}  // namespace ks::bias_act_backward
