#pragma once

#include "kernels/harness/points/layouts.h"
#include "kernels/ops/cloud_op.h"

namespace ks::three_interpolate {

std::unique_ptr<Op> makeOp();

/// The search's points are the known ones. Its number of neighbours is not used.
Problem makeProblem(const SearchCase& search, const Array& features);

/// The standard workloads of interpolation in both layouts, and of its backward passes.
Variation variationOf(const std::string& workload);

struct Neighbours {
  Array known;    ///< [B,M,3]: the clouds' farthest points
  Array indices;  ///< [B,N,3]
  Array weights;  ///< [B,N,3]
};
/// What interpolation from a cloud's farthest points to all of it finds.
Neighbours neighboursOn(const Batch& clouds, const Params& params);

Judgement validateInterpolation(const Problem& problem, const Outputs& expected, const Outputs& actual);

}  // namespace ks::three_interpolate
