#pragma once

#include "kernels/harness/points/layouts.h"
#include "kernels/ops/cloud_op.h"

namespace ks::knn {

std::unique_ptr<Op> makeOp();

Problem makeProblem(const SearchCase& search);

}  // namespace ks::knn
