// The gradient of grouping with respect to the features. The kernels are in kernels/common/scatter.
#include "kernels/ops/scatter_op.h"

namespace ks::group_points_backward {
namespace {

class BackwardOp : public scatter::ScatterOp {
 public:
  BackwardOp() : ScatterOp(/*weighted=*/false) {}

 protected:
  Variation variation(const std::string& /*workload*/) const override {
    return {"batch", {{"channels", 64}}};
  }

  void checkParams(const Params& params) const override {
    requireElementLimit(params, {"batch", "points", "channels"});
    requireElementLimit(params, {"batch", "samples", "neighbours", "channels"});
  }

  Problem problemOn(const Batch& clouds, const Params& params) const override {
    const Array indices = ballsOf(clouds, centresOf(clouds, integerParam(params, "samples")), params);
    Problem problem =
        scatter::makeProblem(indices, {}, clouds.points.dim(1), integerParam(params, "channels"));
    problem.context = {{"clouds", clouds.points}};
    return problem;
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() { return std::make_unique<BackwardOp>(); }  // NOLINT(misc-use-internal-linkage)

}  // namespace ks::group_points_backward
