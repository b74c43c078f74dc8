#pragma once

#include <set>

#include "profiling/run/run_folder.h"

namespace ks {

/// Time against one parameter, with the others that were swept held still. Those that were not given may
/// follow it.
struct Sweep {
  std::string parameter;
  std::map<std::string, std::map<double, double>> curves;  ///< by variant: milliseconds by value
  std::set<std::string> onGpu{};                           ///< of those variants
};

/// Where the fastest variant on a GPU overtakes the fastest on the CPU for good.
struct Crossover {
  std::optional<double> value;  ///< between two that were measured; none if they never cross
  std::string sentence;
};

/// Only for a sweep of the cloud's size or the batch's; else its sentence is blank.
Crossover crossoverOf(const Sweep& sweep);

/// Those of the row's parameters that were not left to their defaults.
Params givenIn(const Run& run, const Case& row);
/// Those of the row's parameters that the run was given several values for.
Params sweptIn(const Run& run, const Case& row);

/// One for each numeric parameter of the row's op that the run was given several values for.
std::vector<Sweep> sweepsThrough(const Run& run, const Case& row);

}  // namespace ks
