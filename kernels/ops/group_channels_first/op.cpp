// Grouping of the balls round a cloud's farthest points, in pointnet2_ops' layout. The kernels are in
// kernels/common/channels_first.
#include "kernels/ops/group_points/op.h"
#include "kernels/common/channels_first/launchers.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/channels_first_op.h"
#include "kernels/ops/gather_op.h"

namespace ks::group_channels_first {
namespace {

class GroupingOp : public GatherOp {
 public:
  GroupingOp() : GatherOp(/*weighted=*/false) {}

 protected:
  Variation variation(const std::string& workload) const override {
    return group_points::variationOf(workload);
  }
  void checkParams(const Params& params) const override { group_points::checkSizes(params); }

  Problem problemOn(const Batch& clouds, const Params& params) const override {
    const Array centres = centresOf(clouds, integerParam(params, "samples"));
    Problem problem = gatherProblem(featuresOf(clouds.points, integerParam(params, "channels"), true),
                                    ballsOf(clouds, centres, params));
    problem.context = {{"clouds", clouds.points}, {"centres", centres}};
    return problem;
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<ChannelsFirstOp<GroupingOp>>();
  op->kernels = KS_VARIANTS_OF(channels_first);
  return op;
}

}  // namespace ks::group_channels_first
