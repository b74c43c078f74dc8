// The gradients of both clouds, from seeded gradients of the distances and the forward pass's indices.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/views.h"
#include "kernels/harness/error_tally.h"
#include "kernels/harness/integer_values.h"
#include "kernels/harness/points/picture.h"
#include "kernels/harness/sum_error.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/chamfer/cases.h"
#include "kernels/ops/chamfer/launchers.h"
#include "kernels/ops/chamfer/op.h"
#include "kernels/ops/chamfer_backward/launchers.h"

namespace ks::chamfer_backward {
namespace {

constexpr std::size_t kFloatInputs = 4;

Problem problemOf(const std::vector<Array>& inputs, const ParamValue& summation = "atomic") {
  return {.params = {{"summation", summation}},
          .inputs = inputs,
          .outputs = {{DType::Float32, inputs[2].shape()}, {DType::Float32, inputs[3].shape()}},
          .context = {}};
}

Problem after(const Problem& forward) {
  const Outputs found = callOnHost(chamfer::kCpuKernel, forward);
  Random random(23);
  return problemOf({noise(found[0].shape(), random), noise(found[1].shape(), random), forward.inputs[0],
                    forward.inputs[1], found[2], found[3]});
}

std::vector<TestCase> afterEach(std::vector<TestCase> cases) {
  for (TestCase& each : cases) each.problem = after(each.problem);
  return cases;
}

Problem inIntegers(const Problem& problem) {
  Problem exact{problem.params, problem.inputs, problem.outputs, {}};
  for (std::size_t port = 0; port < kFloatInputs; ++port)
    exact.inputs[port] = smallIntegersLike(problem.inputs[port], port + 1, /*withSigns=*/true);
  return exact;
}

// One cloud's gradient in float64.
struct Sums {
  std::vector<double> values;
  std::vector<double> magnitudes;
  std::vector<std::int64_t> terms;  ///< for each point

  explicit Sums(const Array& clouds)
      : values(clouds.size()), magnitudes(clouds.size()), terms(clouds.size() / 3) {}

  void add(std::int64_t row, int axis, double term) {
    values[(3 * row) + axis] += term;
    magnitudes[(3 * row) + axis] += std::abs(term);
    if (axis == 0) ++terms[row];
  }
};

std::array<Sums, 2> exactSums(const Problem& problem) {
  std::array sums{Sums(problem.inputs[2]), Sums(problem.inputs[3])};
  for (const int side : {0, 1}) {
    const auto gradient = problem.inputs[side].values<float>();
    const auto own = problem.inputs[2 + side].values<float>();
    const auto other = problem.inputs[3 - side].values<float>();
    const auto indices = asIndices(problem.inputs[4 + side]);
    const auto count = problem.inputs[2 + side].dim(1);
    const auto otherCount = problem.inputs[3 - side].dim(1);
    for (std::int64_t row = 0; row < std::ssize(indices); ++row) {
      if (indices[row] < 0 || indices[row] >= otherCount) continue;
      const auto match = (row / count * otherCount) + indices[row];
      for (int axis = 0; axis < 3; ++axis) {
        const double term = 2.0 * gradient[row] * (double{own[(3 * row) + axis]} - other[(3 * match) + axis]);
        sums.at(side).add(row, axis, term);
        sums.at(1 - side).add(match, axis, -term);
      }
    }
  }
  return sums;
}

class ChamferBackwardOp : public CloudOp {
 public:
  Problem captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                   const Params& params) const override {
    return problemOf(ports, params.at("summation"));
  }

  // Against float64, since the reference's order of summation is only one of many.
  Judgement validate(const Problem& problem, const Outputs& /*expected*/,
                     const Outputs& actual) const override {
    const bool ofIntegers = std::ranges::all_of(std::span(problem.inputs).first(kFloatInputs), holdsIntegers);
    const auto sums = exactSums(problem);
    Judgement worst;
    double worstShare = -1;
    for (const int side : {0, 1}) {
      const auto& [values, magnitudes, terms] = sums.at(side);
      const Array exact = Array::of(actual[side].shape(), values);
      ErrorTally tally(spec.outputs[side].name, exact, actual[side]);
      for (std::int64_t i = 0; i < std::ssize(values); ++i)
        tally.add(i, longSumError(terms[i / 3], magnitudes[i], values[i], ofIntegers));
      if (tally.worstShare() <= worstShare) continue;
      worstShare = tally.worstShare();
      worst = tally.judgement(side == 0 ? "point" : "target", actual[side].dim(1), 3);
    }
    return worst;
  }

  Metrics metrics(const Problem& problem, const Outputs& /*outputs*/) const override {
    const auto [points, targets] = exactSums(problem);
    return {{"most_terms", std::max(std::ranges::max(points.terms), std::ranges::max(targets.terms))}};
  }

  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override {
    const Array& indices = problem.inputs[4];
    const Neighbourhoods picture{firstCloud(problem.inputs[3]),
                                 firstCloud(problem.inputs[2]),
                                 indices.reshaped({indices.dim(0), indices.dim(1), 1}),
                                 {},
                                 {{"norm of the gradient", rowNorms(outputs[0])}}};
    return picture.keep(problem, outputs, spec.exact, full);
  }

  std::size_t minTrafficBytes(const Problem& problem) const override { return textbookBytes(problem); }

  std::vector<TestCase> edgeCases() const override {
    std::vector<TestCase> cases = afterEach(chamfer::edgePairs());
    Problem ordered = cases.front().problem;
    ordered.params["summation"] = "ordered";
    cases.push_back({"exact_sums", inIntegers(cases.back().problem), {}});
    cases.push_back({"ordered", ordered, {}});
    const Problem known =
        problemOf({Array::of<float>({1, 4}, {1, 2, 4, 8}), Array::of<float>({1, 2}, {16, 32}),
                   alongX({0, 5, 9, 7}), alongX({1, 3}), Array::of<std::int64_t>({1, 4}, {0, 1, -1, 2}),
                   Array::of<std::int64_t>({1, 2}, {0, 1})});
    cases.insert(
        cases.begin(),
        {"an_index_out_of_range_has_no_term", known, {alongX({-34, 136, 0, 0}), alongX({34, -136})}});
    return cases;
  }

  std::vector<TestCase> stressCases() const override { return afterEach(chamfer::stressPairs()); }
  Problem randomCase(std::uint64_t seed) const override { return after(chamfer::randomPair(seed)); }
  std::vector<LargeCase> largeCases() const override {
    return chamfer::largePairs([](const Problem& forward) { return inIntegers(after(forward)); });
  }
  std::optional<Problem> withExactSums(const Problem& problem) const override { return inIntegers(problem); }

 protected:
  Variation variation(const std::string& workload) const override { return chamfer::variationOf(workload); }
  Problem problemOn(const Batch& clouds, const Params& params) const override {
    return after(chamfer::problemWithTargets(clouds, params));
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<ChamferBackwardOp>();
  op->kernels = KS_VARIANTS_OF(chamfer_backward);
  return op;
}

}  // namespace ks::chamfer_backward
