#include "kernels/ops/bias_act/op.h"

#include <algorithm>

#include "kernels/api/precision.h"
#include "kernels/common/dense/backward_op.h"
#include "kernels/common/dense/maps.h"
#include "kernels/common/variants.h"
#include "kernels/ops/bias_act/formulas.h"

namespace ks::bias_act_backward {
namespace {

class BiasActBackwardOp : public BackwardOp {
 public:
  BiasActBackwardOp() : BackwardOp(bias_act::makeOp(), {0, 1}) {}

  std::vector<TestCase> awkwardCases() const override {
    auto cases = BackwardOp::awkwardCases();
    cases.push_back(knownCase("flat_ends", {2, 3, 4, 8}, {{1, 3, 4, 4}, {5, 7}}));
    return cases;
  }

 protected:
  // No slope changes by more than 0.8 for each unit that z is rounded by. Unfused code sums gradients that
  // are already rounded to the tensors' type; those errors add up as independent ones do, or else in step
  // with the sum.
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
