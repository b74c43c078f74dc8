// Seeded pairs of clouds, for the cases of chamfer and of its backward pass.
#pragma once

#include "kernels/harness/points/layouts.h"

namespace ks::chamfer {

/// `inputs` are points, targets, lengths and target_lengths.
Problem makeProblem(const std::vector<Array>& inputs, DType indexType = DType::Int64);

std::vector<TestCase> edgePairs();
/// Those whose names begin with "few_" reach every kernel with little work, on a GPU with two SMs.
std::vector<TestCase> stressPairs();
Problem randomPair(std::uint64_t seed);
/// `convert` turns each of chamfer's problems into the op's own.
std::vector<LargeCase> largePairs(const std::function<Problem(const Problem&)>& convert);

}  // namespace ks::chamfer
