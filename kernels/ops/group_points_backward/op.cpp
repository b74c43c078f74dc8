// The gradient of grouping with respect to the features. The kernels are in kernels/common/scatter.
#include "kernels/ops/group_points_backward/op.h"

#include "kernels/ops/group_points/op.h"

namespace ks::group_points_backward {

Variation BackwardOp::variation(const std::string& workload) const {
  Variation variation = group_points::variationOf(workload);
  variation.params.erase("centre");
  return variation;
}

void BackwardOp::checkParams(const Params& params) const { group_points::checkSizes(params); }

Problem BackwardOp::problemOn(const Batch& clouds, const Params& params) const {
  const Array indices = ballsOf(clouds, centresOf(clouds, integerParam(params, "samples")), params);
  Problem problem = scatter::makeProblem(indices, {}, clouds.points.dim(1), integerParam(params, "channels"));
  problem.context = {{"clouds", clouds.points}};
  return problem;
}

std::unique_ptr<Op> makeOp() { return std::make_unique<BackwardOp>(); }

}  // namespace ks::group_points_backward
