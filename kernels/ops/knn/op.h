#pragma once

#include "kernels/common/points/cloud_op.h"
#include "kernels/common/points/layouts.h"

namespace ks::knn {

std::unique_ptr<Op> makeOp();

Problem makeProblem(const SearchCase& search);

}  // namespace ks::knn
