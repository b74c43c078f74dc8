// `--stress`: the op's edge cases, and the smallest input that still fails.
#pragma once

#include "profiling/measure/setup.h"

namespace ks {

/// Fills in `row.stress`, and gives the row the verdict of the first case that fails. A case that throws is
/// listed as failed first.
void runEdgeCases(Machine& machine, const Op& op, const std::string& referenceDevice, Case& row);
Problem edgeCaseNamed(const Op& op, const std::string& name);

/// The same call, as it is when its ports are read from a file, with only the parameters that then apply.
Problem asCaptured(const Op& op, const Problem& problem);
/// Takes points, queries and items out for as long as the row's variant stays wrong in the same way.
Problem shrunk(Machine& machine, const Op& op, const Problem& problem, const std::string& referenceDevice,
               const Case& row);

}  // namespace ks
