#pragma once

#include "kernels/harness/points/layouts.h"
#include "kernels/ops/cloud_op.h"

namespace ks::ball_query {

std::unique_ptr<Op> makeOp();

/// `padding` is one of the spec's choices.
Problem makeProblem(const SearchCase& search, const std::string& padding = "first");

Judgement validateBalls(const Problem& problem, const Outputs& expected, const Outputs& actual);
/// The counts that these indices imply, for a kernel that gives none.
Array countsIn(const Outputs& expected, const Array& indices);

}  // namespace ks::ball_query
