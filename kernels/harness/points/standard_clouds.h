// The clouds of the standard workloads, which docs/workloads.md defines.
#pragma once

#include "kernels/harness/points/arrays.h"

namespace ks {

struct StandardClouds {
  Array points;
  std::int64_t samples = 16384;
  double radius = 0.8;
  Array queries{};  ///< what a search takes in the place of the samples, if anything
  Params params{};  ///< any others that the workload sets
};

/// `name` is that of a standard set of clouds, or of a step of one of the op's cliff sweeps. `sweep` is the
/// LiDAR scan that some of them are made from.
StandardClouds standardClouds(const OpSpec& spec, const std::string& name, const Arrays& sweep);

}  // namespace ks
