// The problems of voxelize: their parameters, and the seeded ones for its tests.
#pragma once

#include <array>

#include "kernels/harness/points/layouts.h"

namespace ks::voxelize {

inline constexpr std::array kAxisNames{"x", "y", "z"};

/// The kernel's parameters, in the order of mmcv's arguments.
struct Settings {
  std::array<double, 3> size;
  std::array<double, 6> range;  ///< the three minima, and then the three maxima
  std::int64_t maxPoints;
  std::int64_t maxVoxels;

  Params params() const;
};

/// `inputs` are points, features and lengths. `params` must hold those of the kernel.
Problem makeProblem(const std::vector<Array>& inputs, const Params& params);

std::vector<TestCase> edgeProblems();
/// Those whose names begin with "few_" reach every kernel with little work.
std::vector<TestCase> stressProblems();
Problem randomProblem(std::uint64_t seed);
std::vector<LargeCase> largeProblems();

}  // namespace ks::voxelize
