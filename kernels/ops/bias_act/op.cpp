#include "kernels/ops/bias_act/op.h"

#include <algorithm>
#include <array>

#include "kernels/core/precision.h"
#include "kernels/harness/dense/dense_op.h"
#include "kernels/harness/dense/pair.h"
#include "kernels/harness/large_cases.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/bias_act/formulas.h"
#include "kernels/stereo/stereo_match.h"

namespace ks::bias_act {
namespace {

constexpr std::array<std::string_view, 4> kNames{"gelu", "gelu_tanh", "silu", "mish"};
constexpr double kMaxElements = 24e6;

Problem problemOf(const Array& x, const Array& bias, std::string_view activation, DType dtype) {
  return inPrecision({.params = {{"activation", std::string(activation)}},
                      .inputs = {x, bias},
                      .outputs = {{dtype, x.shape()}},
                      .context = {}},
                     dtype, {0, 1});
}

Problem randomProblem(const Shape& shape, std::string_view activation, DType dtype, Random& random) {
  const Array x = normalArray(shape, random, 3);
  return problemOf(x, normalArray({shape[2]}, random), activation, dtype);
}

class BiasActOp : public DenseOp {
 public:
  Params resolve(const Arrays& input, Params params) const override {
    resolveShrink(input, params, kDescriptionChannels, false, kMaxElements);
    return params;
  }

  Axes axesOf(const Arrays& input, const Params& params) const override {
    return {{"N", imageAxes(input, params).at("N")}, {"C", kDescriptionChannels}};
  }

  Problem problem(const Arrays& input, const Params& params) const override {
    const Arrays pair = shrunkPair(input, params);
    const Array x = neighbourDifferences(pair.at("left"));
    Random random(1);
    Problem problem = problemOf(x.reshaped({1, x.dim(0), x.dim(1)}), normalArray({x.dim(1)}, random),
                                toString(params.at("activation")), precisionOf(params));
    problem.params = params;
    problem.context = pair;
    return problem;
  }

  Problem captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                   const Params& params) const override {
    return problemOf(ports[0], ports[1], toString(params.at("activation")), precisionOf(params));
  }

  Problem workload(const std::string& name, const Arrays& /*sweep*/) const override {
    Random random(1);
    const DType dtype = precisionOfWorkload(name);
    return dtype == DType::Float32
               ? randomProblem({8, 4096, 1024}, name, dtype, random)
               : randomProblem({16, 4096, 1024}, name.substr(0, name.rfind('_')), dtype, random);
  }

  std::vector<TestCase> edgeCases() const override {
    std::vector<TestCase> cases{{"flat_ends",
                                 problemOf(Array::of<float>({1, 2, 2}, {-1, 29, 99, -1}),
                                           Array::of<float>({2}, {1, 1}), "gelu_tanh", DType::Float32),
                                 {Array::of<float>({1, 2, 2}, {0, 30, 100, 0})}}};
    const Array edges = Array::of<float>(
        {1, 16, 1}, {11, -13.24F, 0, 1e-30F, 5.5, -5.5, 9, 17, 21, 45, -88, 89, -104, 710, 6e4, -6e4});
    Random random(2);
    for (const auto name : kNames) {
      const auto add = [&](const char* suffix, Problem problem) {
        cases.push_back({"few_" + std::string(name) + suffix, std::move(problem), {}});
      };
      add("_edges", problemOf(edges, Array(DType::Float32, {1}), name, DType::Float32));
      add("_vectors", randomProblem({2, 37, 24}, name, DType::Float32, random));
      add("_half", randomProblem({1, 301, 16}, name, DType::Float16, random));
      add("_bfloat16_odd", randomProblem({3, 11, 7}, name, DType::BFloat16, random));
    }
    cases.push_back({"one_of_each", randomProblem({1, 1, 1}, "gelu", DType::Float32, random), {}});
    cases.push_back({"odd_sizes", randomProblem({3, 11, 7}, "gelu_tanh", DType::Float32, random), {}});
    cases.push_back({"channels_4099", randomProblem({2, 3, 4099}, "silu", DType::Float32, random), {}});
    cases.push_back({"rows_4099", randomProblem({2, 4099, 6}, "mish", DType::Float32, random), {}});
    cases.push_back({"batch_67", randomProblem({67, 2, 33}, "gelu", DType::Float32, random), {}});
    return cases;
  }

  std::vector<LargeCase> largeCases() const override {
    const auto of = [](const Shape& shape) {
      Random random(21);
      return randomProblem(shape, "silu", DType::Float32, random);
    };
    return LargeCases()
        .longAxis("rows", [=](std::int64_t rows) { return of({1, rows, 3}); })
        .longAxis("channels", [=](std::int64_t channels) { return of({1, 3, channels}); })
        .manyElements("x", [=] { return of({1, 5'600'003, 3}); })
        .manyItems([=] { return of({3, 2, 5}); })
        .manyBytes("x", [=] { return of({3, 67, 1031}); })
        .list();
  }

  std::vector<TestCase> stressCases() const override {
    std::vector<TestCase> cases;
    Random random(22);
    cases.push_back({"one_long_row", randomProblem({1, 1, 70001}, "silu", DType::Float32, random), {}});
    cases.push_back({"long_rows", randomProblem({1, 70, 4100}, "gelu", DType::Float32, random), {}});
    cases.push_back({"one_long_column", randomProblem({1, 200003, 1}, "mish", DType::Float32, random), {}});
    return cases;
  }

  Problem randomCase(std::uint64_t seed) const override {
    Random random(seed);
    const Shape shape{random.integer(1, 3), random.integer(2, 600),
                      random.integer(1, 40) * (seed % 5 < 2 ? 8 : 1)};
    return randomProblem(shape, kNames[seed % 4], precisionFor(seed), random);
  }

 protected:
  // A gate may be off by a few epsilons, which z multiplies. Unfused code rounds z to the tensors' type
  // first.
  std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const override {
    auto answer = blankAnswer(problem);
    const Activation kind = activationOf(problem.params);
    const auto x = inputs[0].values<float>();
    const auto bias = inputs[1].values<float>();
    auto* values = answer[0].values.data<double>();
    auto* tolerances = answer[0].tolerances.data<float>();
    const double largest = largestOf(problem.outputs[0].dtype);
#pragma omp parallel for
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double z = static_cast<double>(x[i]) + bias[i % bias.size()];
      const auto [value, slope] = byDefinition(kind, z);
      const double size = std::abs(std::max(z, -16.0));
      const double moved = roundingOf(size, problem.outputs[0].dtype);
      values[i] = value;
      tolerances[i] =
          static_cast<float>(8 * kEpsilon * size + moved * (std::abs(slope) + std::min(moved, 0.1)));
      if (std::isnan(z) || std::abs(z) > largest) tolerances[i] = INFINITY;
    }
    return answer;
  }

  bool addsProducts() const override { return false; }
  void draw(Maps& maps) const override { drawByInput(maps, "y", 0); }
};

}  // namespace

Activation activationOf(const Params& params) {
  return static_cast<Activation>(std::ranges::find(kNames, toString(params.at("activation"))) -
                                 kNames.begin());
}

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<BiasActOp>();
  op->kernels = KS_VARIANTS_OF(bias_act);
  return op;
}

}  // namespace ks::bias_act
