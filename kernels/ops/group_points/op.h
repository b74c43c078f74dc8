#pragma once

#include "kernels/ops/cloud_op.h"

namespace ks::group_points {

std::unique_ptr<Op> makeOp();

/// `centres` may be absent.
Problem makeProblem(const Array& features, const Array& indices, const Array& centres = {});

}  // namespace ks::group_points
