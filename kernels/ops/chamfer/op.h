#pragma once

#include "kernels/ops/cloud_op.h"

namespace ks::chamfer {

std::unique_ptr<Op> makeOp();

/// The problem on a user's clouds. Their targets are `samples` of their farthest points, moved by noise.
Problem problemWithTargets(const Batch& clouds, const Params& params);
Variation variationOf(const std::string& workload);

}  // namespace ks::chamfer
