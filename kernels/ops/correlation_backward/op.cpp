#include "kernels/ops/correlation_backward/op.h"

#include "kernels/harness/dense/maps.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/correlation/exact.h"
#include "kernels/ops/correlation/launchers.h"
#include "kernels/ops/correlation/op.h"

namespace ks::correlation_backward {
namespace {

class CorrelationBackwardOp : public FeatureGradientsOp {
 public:
  CorrelationBackwardOp() : FeatureGradientsOp(correlation::makeOp()) {}

  std::vector<TestCase> edgeCases() const override {
    auto cases = FeatureGradientsOp::edgeCases();
    cases.push_back(knownCase("three_pixels", {2, 0, 0, 8, 0, 4}, {{1, 0, 0, 2, 0, 8}, {1, 6, 0, 4, 12, 0}}));
    return cases;
  }

 protected:
  std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const override {
    const auto channels = inputs[1].dim(1) / inputs[0].dim(1);
    return correlation::exactGradients<float>(problem, inputs[0], inputs[1], inputs[2],
                                              1 / static_cast<double>(channels), sumError(inputs[0].dim(2)));
  }
};

}  // namespace

Problem FeatureGradientsOp::captured(const std::vector<Array>& ports, const Arrays& tensors,
                                     const Params& params) const {
  Params fitted = params;
  fitted["groups"] = ports[0].dim(1);
  fitted.try_emplace("disparities", ports[0].dim(2));
  return BackwardOp::captured(ports, tensors, fitted);
}

void FeatureGradientsOp::draw(Maps& maps) const {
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

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<CorrelationBackwardOp>();
  op->kernels = KS_VARIANTS_OF(correlation_backward);
  return op;
}

}  // namespace ks::correlation_backward
