// Interpolation with given neighbours and weights, in pointnet2_ops' layout. On a cloud they are those that
// three_interpolate finds. The kernels are in kernels/common/channels_first.
#include "kernels/ops/three_interpolate/op.h"
#include "kernels/common/channels_first/launchers.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/channels_first_op.h"
#include "kernels/ops/gather_op.h"

namespace ks::interpolate_channels_first {
namespace {

class InterpolationOp : public GatherOp {
 public:
  InterpolationOp() : GatherOp(/*weighted=*/true) {}

 protected:
  Variation variation(const std::string& workload) const override {
    return three_interpolate::variationOf(workload);
  }
  void checkParams(const Params& params) const override {
    requireElementLimit(params, {"batch", "points", "channels"});
  }

  Problem problemOn(const Batch& clouds, const Params& params) const override {
    const auto [known, indices, weights] = three_interpolate::neighboursOn(clouds, params);
    Problem problem =
        gatherProblem(featuresOf(known, integerParam(params, "channels"), true), indices, weights);
    problem.context = {{"clouds", known}, {"known", known}, {"centres", clouds.points}};
    return problem;
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<ChannelsFirstOp<InterpolationOp>>();
  op->kernels = KS_VARIANTS_OF(channels_first);
  return op;
}

}  // namespace ks::interpolate_channels_first
