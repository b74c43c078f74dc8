#pragma once

#include "profiling/run/run_folder.h"

namespace ks {

/// Time against one parameter, with the others that were swept held still. Those that were not given may
/// follow it.
struct Sweep {
  std::string parameter;
  std::map<std::string, std::map<double, double>> curves;  ///< by variant: milliseconds by value
};

/// Those of the row's parameters that the run was given several values for.
Params sweptIn(const Run& run, const Case& row);

/// One for each numeric parameter of the row's op that the run was given several values for.
std::vector<Sweep> sweepsThrough(const Run& run, const Case& row);

}  // namespace ks
