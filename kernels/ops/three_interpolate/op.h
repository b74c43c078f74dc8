#pragma once

#include "kernels/harness/points/layouts.h"
#include "kernels/ops/cloud_op.h"

namespace ks::three_interpolate {

std::unique_ptr<Op> makeOp();

/// The search's points are the known ones. Its number of neighbours is not used.
Problem makeProblem(const SearchCase& search, const Array& features);

/// From a cloud's farthest points to all of it.
Problem problemOnClouds(const Batch& clouds, const Params& params);
/// The channels of a standard workload.
Params workloadParams(const std::string& workload);

Judgement validateInterpolation(const Problem& problem, const Outputs& expected, const Outputs& actual);

}  // namespace ks::three_interpolate
