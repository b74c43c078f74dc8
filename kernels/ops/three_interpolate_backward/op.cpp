// The gradient of interpolation with respect to the features. The kernels are in kernels/common/scatter.
#include "kernels/ops/scatter_op.h"

#include "kernels/core/views.h"
#include "kernels/ops/three_interpolate/launchers.h"
#include "kernels/ops/three_interpolate/op.h"

namespace ks::three_interpolate_backward {
namespace {

namespace forward = three_interpolate;

class BackwardOp : public scatter::ScatterOp {
 public:
  BackwardOp() : ScatterOp(/*weighted=*/true) {}

 protected:
  Variation variation(const std::string& workload) const override {
    return {workload, forward::workloadParams(workload)};
  }

  void checkParams(const Params& params) const override {
    requireElementLimit(params, {"batch", "points", "channels"});
  }

  Problem problemOn(const Batch& clouds, const Params& params) const override {
    const Problem interpolation = forward::problemOnClouds(clouds, params);
    const Outputs found = callOnHost(forward::kCpuKernel, interpolation);
    const Array& known = interpolation.inputs[forward::kKnown];
    Problem problem = scatter::makeProblem(found[forward::kIndices], found[forward::kWeights], known.dim(1),
                                           integerParam(params, "channels"));
    problem.context = {{"clouds", known}};
    return problem;
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() { return std::make_unique<BackwardOp>(); }  // NOLINT(misc-use-internal-linkage)

}  // namespace ks::three_interpolate_backward
