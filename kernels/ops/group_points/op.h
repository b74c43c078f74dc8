#pragma once

#include "kernels/ops/cloud_op.h"

namespace ks::group_points {

std::unique_ptr<Op> makeOp();

/// These two serve grouping in both layouts, and its backward passes.
Variation variationOf(const std::string& workload);
void checkSizes(const Params& params);

/// `centres` may be absent.
Problem makeProblem(const Array& features, const Array& indices, const Array& centres = {});

}  // namespace ks::group_points
