#include "kernels/ops/corr_lookup/op.h"

#include <fmt/format.h>

#include "kernels/core/error.h"
#include "kernels/harness/dense/backward_op.h"
#include "kernels/harness/dense/maps.h"
#include "kernels/harness/dense/pair.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/corr_lookup/exact.h"
#include "kernels/ops/corr_lookup/launchers.h"

namespace ks::corr_lookup_backward {
namespace {

class CorrLookupBackwardOp : public BackwardOp {
 public:
  CorrLookupBackwardOp() : BackwardOp(corr_lookup::makeOp(), {0}) {}

  Problem captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                   const Params& params) const override {
    if (!params.contains("disparities"))
      throw InputError(
          "disparities must be given with captured tensors: it is the length of the volume's rows");
    const Shape& samples = ports[0].shape();
    if (samples[1] > corr_lookup::kMaxLevels || samples[3] > corr_lookup::kMaxSamples ||
        samples[3] % 2 == 0) {
      throw InputError(
          fmt::format("'gradient' has the shape {}, but L must be at most {}, and K odd and at most {}",
                      toString(samples), corr_lookup::kMaxLevels, corr_lookup::kMaxSamples));
    }
    const auto disparities = integerParam(params, "disparities");
    const Shape volume{samples[0], samples[4], samples[5], samples[2], disparities};
    requireRunnableSize("volume_gradient", volume);
    const DType dtype = precisionOf(params);
    return inPrecision(
        {.params = {{"disparities", disparities}, {"levels", samples[1]}, {"radius", samples[3] / 2}},
         .inputs = ports,
         .outputs = {{dtype, volume}},
         .context = {}},
        dtype, {0});
  }

  std::vector<TestCase> edgeCases() const override {
    auto cases = BackwardOp::edgeCases();
    cases.push_back(knownCase("two_pixels", {2, 1, 4, 2, 8, 3, 8, 4, 16, 8, 32, 100},
                              {{10, 13, 18, 14, 0, 1, 1, 4, 5, 3}}));
    return cases;
  }

 protected:
  // The volume is not a port, and a parameter gives its length instead.
  Problem backwardOf(const Problem& forward, const Array& gradient) const override {
    Problem problem = BackwardOp::backwardOf(forward, gradient);
    problem.inputs[1] = forward.inputs[1];
    problem.params["disparities"] = forward.inputs[0].dim(4);
    return problem;
  }

  std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const override {
    auto answer = blankAnswer(problem);
    const auto disparities = problem.outputs[0].shape[4];
    const auto* gradient = inputs[0].data<float>();
    auto* sums = answer[0].values.data<double>();
    auto* allowed = answer[0].tolerances.data<float>();
    const auto addSample = [&](const corr_lookup::ExactSample& sample) {
      if (!std::isfinite(sample.position)) std::fill_n(allowed + sample.row, disparities, INFINITY);
      sample.forEachValue([&](std::int64_t at, double weight, double tolerance) {
        sums[at] += weight * gradient[sample.index];
        allowed[at] += static_cast<float>(tolerance * std::abs(gradient[sample.index]));
      });
    };
    corr_lookup::forEachExactSample(inputs[0].shape(), inputs[1], disparities, addSample);
    return answer;
  }

  void draw(Maps& maps) const override {
    const Shape& shape = maps.output(0).shape();
    const auto map = maps.add("volume_gradient", {1, shape[1], shape[2], maps.onImage()});
    maps.fold(0, [&](std::int64_t i) {
      const auto pixel = i / (shape[3] * shape[4]);
      const auto y = pixel / shape[2];
      return Maps::Cell{map, 0, y % shape[1], pixel % shape[2], y < shape[1]};
    });
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<CorrLookupBackwardOp>();
  op->kernels = KS_VARIANTS_OF(corr_lookup_backward);
  return op;
}

}  // namespace ks::corr_lookup_backward
