#include "kernels/ops/correlation/op.h"

#include <cmath>

#include "kernels/harness/dense/backward_op.h"
#include "kernels/harness/dense/maps.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/correlation/launchers.h"

namespace ks::correlation_backward {
namespace {

class CorrelationBackwardOp : public BackwardOp {
 public:
  CorrelationBackwardOp() : BackwardOp(correlation::makeOp(), {0, 1}) {}

  Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                   const Params& params) const override {
    Params fitted = params;
    fitted["groups"] = ports[0].dim(1);
    fitted.try_emplace("disparities", ports[0].dim(2));
    return BackwardOp::captured(ports, tensors, fitted);
  }

  std::vector<TestCase> edgeCases() const override {
    auto cases = BackwardOp::edgeCases();
    cases.push_back(knownCase("three_pixels", {2, 0, 0, 8, 0, 4}, {{1, 0, 0, 2, 0, 8}, {1, 6, 0, 4, 12, 0}}));
    return cases;
  }

 protected:
  std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const override {
    auto answer = blankAnswer(problem);
    const auto channels = inputs[1].dim(1) / inputs[0].dim(1);
    const auto disparities = inputs[0].dim(2);
    const auto height = inputs[0].dim(3);
    const auto width = inputs[0].dim(4);
    const double relative = sumError(disparities);
    const double scale = 1 / static_cast<double>(channels);
#pragma omp parallel for
    for (std::int64_t row = 0; row < inputs[1].size() / width; ++row) {
      for (std::size_t side = 0; side < 2; ++side) {
        auto* values = answer[side].values.data<double>() + row * width;
        auto* tolerances = answer[side].tolerances.data<float>() + row * width;
        const auto* other = inputs[2 - side].data<float>() + row * width;
        for (std::int64_t d = 0; d < disparities; ++d) {
          const auto* gradient =
              inputs[0].data<float>() +
              ((row / height / channels * disparities + d) * height + row % height) * width;
          const auto shift = side == 0 ? 0 : d;
          for (auto x = d; x < width; ++x) {
            const double term = scale * gradient[x] * other[x - d + shift];
            values[x - shift] += term;
            tolerances[x - shift] += static_cast<float>(relative * std::abs(term));
          }
        }
      }
    }
    return answer;
  }

  void draw(Maps& maps) const override {
    const Array& features = maps.output(0);
    const auto height = features.dim(2);
    const auto width = features.dim(3);
    const auto item = features.size() / features.dim(0);
    for (std::size_t port = 0; port < 2; ++port) {
      const auto map = maps.add(spec.outputs[port].name, {1, height, width, maps.onImage()});
      maps.fold(port,
                [&](std::int64_t i) { return Maps::Cell{map, 0, i / width % height, i % width, i < item}; });
    }
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<CorrelationBackwardOp>();
  op->kernels = KS_VARIANTS_OF(correlation_backward);
  return op;
}

}  // namespace ks::correlation_backward
