// The gradient of interpolation with respect to the features. The kernels are in kernels/common/scatter.
#include "kernels/ops/three_interpolate_backward/op.h"

#include "kernels/ops/three_interpolate/op.h"

namespace ks::three_interpolate_backward {

Variation BackwardOp::variation(const std::string& workload) const {
  return three_interpolate::variationOf(workload);
}

void BackwardOp::checkParams(const Params& params) const {
  requireElementLimit(params, {"batch", "points", "channels"});
}

Problem BackwardOp::problemOn(const Batch& clouds, const Params& params) const {
  const auto [known, indices, weights] = three_interpolate::neighboursOn(clouds, params);
  Problem problem = scatter::makeProblem(indices, weights, known.dim(1), integerParam(params, "channels"));
  problem.context = {{"clouds", known}};
  return problem;
}

std::unique_ptr<Op> makeOp() { return std::make_unique<BackwardOp>(); }

}  // namespace ks::three_interpolate_backward
