// The cliff sweeps of a `bench` run (kernels/core/cliff_sweeps.h), and the cliffs in them.
#pragma once

#include "kernels/core/cliff_sweeps.h"
#include "profiling/model/run_folder.h"

namespace ks {

/// A kind of cloud may cost this many times the uniform one.
inline constexpr double kMaxCloudRatio = 3;
/// A problem may take this many times as long as a larger one.
inline constexpr double kMaxSmallerRatio = 1.15;

/// One variant's times along one sweep.
struct SweptTimes {
  struct Step {
    std::string value;  ///< of the sweep's axis
    const Case* row;
    /// What it is held against: the uniform cloud, or the fastest of the larger problems. Null if there is
    /// none.
    const Case* against = nullptr;
    double ratio = 0;  ///< of its median to that one's
    bool isCliff = false;
  };

  std::string op, variant;
  std::string name;         ///< of the sweep
  std::vector<Step> steps;  ///< those that were timed
};

/// By op, sweep and variant. The references are left out.
std::vector<SweptTimes> sweptTimesOf(const Run& run);

}  // namespace ks
