#include "kernels/ops/bev_pool/op.h"

#include <algorithm>
#include <cmath>

#include "kernels/harness/dense/backward_op.h"
#include "kernels/harness/dense/maps.h"
#include "kernels/harness/variants.h"

namespace ks::bev_pool_backward {
namespace {

class BevPoolBackwardOp : public BackwardOp {
 public:
  BevPoolBackwardOp() : BackwardOp(bev_pool::makeOp(), {0, 1}) {}

  Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                   const Params& params) const override {
    Params fitted = params;
    fitted.try_emplace("grid_height", ports[0].dim(1));
    fitted.try_emplace("grid_width", ports[0].dim(2));
    return BackwardOp::captured(ports, tensors, fitted);
  }

  // Only the cells that have a point are read.
  std::size_t minTrafficBytes(const Problem& problem) const override {
    const auto frustum = bev_pool::frustumOf(problem.inputs[3], problem.inputs[0].shape());
    const auto emptyCells = std::ranges::count(bev_pool::pointsPerCell(frustum), 0);
    return DenseOp::minTrafficBytes(problem) -
           emptyCells * frustum.channels * info(problem.inputs[0].dtype()).size;
  }

  std::vector<TestCase> edgeCases() const override {
    auto cases = BackwardOp::edgeCases();
    cases.push_back(knownCase("two_pixels", {1, 2, 9, 9, 4, 8}, {{80, -4, 20, 0}, {1.75, 3.5, 2, 4}}));
    return cases;
  }

 protected:
  std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const override {
    auto answer = blankAnswer(problem);
    const auto frustum = bev_pool::frustumOf(inputs[3], inputs[0].shape());
    const double overChannels = sumError(frustum.channels);
    const double overDepths = sumError(frustum.depths);
    const std::vector<float> zeros(frustum.channels);
#pragma omp parallel for
    for (int pixel = 0; pixel < frustum.pixels(); ++pixel) {
      const float* features = inputs[2].data<float>() + pixel * frustum.channels;
      double* sums = answer[1].values.data<double>() + pixel * frustum.channels;
      float* tolerances = answer[1].tolerances.data<float>() + pixel * frustum.channels;
      for (int d = 0; d < frustum.depths; ++d) {
        const int point = frustum.nearestPointOf(pixel) + d * frustum.area();
        const int cell = frustum.cellOf(point);
        const float* gradient = cell < 0 ? zeros.data() : inputs[0].data<float>() + cell * frustum.channels;
        const double depth = inputs[1].data<float>()[point];
        double dot = 0;
        double size = 0;
        for (int c = 0; c < frustum.channels; ++c) {
          dot += static_cast<double>(gradient[c]) * features[c];
          size += std::abs(static_cast<double>(gradient[c]) * features[c]);
          sums[c] += depth * gradient[c];
          tolerances[c] += static_cast<float>(overDepths * std::abs(depth * gradient[c]));
        }
        answer[0].values.data<double>()[point] = dot;
        answer[0].tolerances.data<float>()[point] = static_cast<float>(overChannels * size);
      }
    }
    return answer;
  }

  void draw(Maps& maps) const override {
    const auto frustum = bev_pool::frustumOf(maps.problem().inputs[3], maps.problem().inputs[0].shape());
    for (std::size_t port = 0; port < 2; ++port) {
      const auto map =
          maps.add(spec.outputs[port].name, {frustum.cameras, frustum.height, frustum.width, maps.onImage()});
      maps.fold(port, [&](std::int64_t i) {
        const int pixel =
            port == 0 ? frustum.pixelOf(static_cast<int>(i)) : static_cast<int>(i / frustum.channels);
        const int camera = pixel / frustum.area();
        return Maps::Cell{map, camera % frustum.cameras, pixel / frustum.width % frustum.height,
                          pixel % frustum.width, camera < frustum.cameras};
      });
    }
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<BevPoolBackwardOp>();
  op->kernels = KS_VARIANTS_OF(bev_pool_backward);
  return op;
}

}  // namespace ks::bev_pool_backward
