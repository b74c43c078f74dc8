#pragma once

#include <set>

#include "profiling/model/run_folder.h"

namespace ks {

/// The parameters whose defaults changed with a swept one: by name, their values by its value.
using Followers = std::map<std::string, std::map<double, std::string>>;

/// Time against one parameter, with the others that were swept kept fixed.
struct Sweep {
  using Curve = std::map<double, Estimate>;  ///< milliseconds by value

  std::string parameter;
  std::map<std::string, Curve> curves;  ///< by variant
  std::set<std::string> onGpu{};        ///< of those variants
  Curve transfers{};  ///< of the inputs to the GPU and the outputs back, where they were timed
  Followers followers{};
};

/// Where the fastest variant on a GPU overtakes the fastest on the CPU for good.
struct Crossover {
  std::optional<double> value;  ///< between two that were measured; none if they never cross
  std::string sentence;
  std::optional<double> withTransfers{};
};

/// Only for a sweep of the cloud's size or the batch's; else its sentence is blank.
Crossover crossoverOf(const Sweep& sweep);
/// For each follower, "radius, from left to right: 2.1, 0.8".
std::vector<std::string> describeFollowers(const Followers& followers);

/// Those of the row's parameters that were not left to their defaults.
Params givenIn(const Run& run, const Case& row);
/// Those of the row's parameters that the run was given several values for.
Params sweptIn(const Run& run, const Case& row);

/// One for each numeric parameter of the row's op that the run was given several values for.
std::vector<Sweep> sweepsThrough(const Run& run, const Case& row);

}  // namespace ks
