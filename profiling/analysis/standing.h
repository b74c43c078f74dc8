// Where a case stands among the other variants of its problem, and what limits it.
#pragma once

#include "profiling/model/run_folder.h"

namespace ks {

/// The right, timed variants of the row's problem that ran on its kind of device, the fastest first.
std::vector<const Case*> rankedVariants(std::span<const Case> cases, const Case& row);
/// Of a problem's right variants, and on a GPU if any was timed there; null if none has a time.
const Case* fastestOf(std::span<const Case> group);

/// "48× slower than cuda"; blank if the two cannot be compared.
std::string comparedWith(const Case& row, const Case& other);
/// "48× slower than cuda, which is the fastest of 3, and 1.56× faster than the reference". Blank without a
/// rival.
std::string describeStanding(std::span<const Case> cases, const Case& row,
                             std::string_view base = kReference);

/// A sentence on what bounds a timed case, as far as the run can tell; blank if it cannot.
std::string describeLimit(const Case& row);

/// Of an op's problems that have a time, the one with the largest tensors, and among equals the slowest.
/// There must be a problem.
std::span<const Case> largestOf(std::span<const std::span<const Case>> problems);

}  // namespace ks
