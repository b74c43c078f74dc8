// Runs a variant on an op's edge cases, and finds the smallest input that still fails.
#pragma once

#include "profiling/worker/setup.h"

namespace ks {

/// The reference has damaged the CUDA context, so the worker must end. It is no std::exception, since it must
/// pass the handlers that turn those into verdicts.
struct DeviceLost {};

/// Runs the short set, or the long one if `row.edgeCases->isLong`, less the cases that are already left out
/// there. The row gets the verdict of the first case that fails. A case that throws is listed as failed
/// first.
void runEdgeCases(Machine& machine, const Op& op, DeviceId referenceDevice, Case& row);
/// One more case for a row that has passed those: the group's own shapes, with sums that are exact.
void runExactSums(const Setup& group, Case& row);
/// `own` makes the group's problem. Throws InputError for a case that exists only on the device.
Problem edgeCaseNamed(const Op& op, const std::function<Problem()>& own, const std::string& name);

/// The same call, as it is when its ports are read from a file, with only the parameters that then apply.
Problem asCaptured(const Op& op, const Problem& problem);
/// Takes points, queries and items out for as long as the row's variant stays wrong in the same way.
Problem shrunk(Machine& machine, const Op& op, const Problem& problem, DeviceId referenceDevice,
               const Case& row);

}  // namespace ks
