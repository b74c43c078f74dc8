// The expected answer of a search that is too large for its brute-force reference.
#pragma once

#include "profiling/worker/setup.h"

namespace ks {

/// Whether it is a search with so many pairs of a point and a query that the reference would take seconds on
/// a GPU, or minutes on a CPU.
bool outgrowsReference(const OpSpec& spec, const Problem& problem, DeviceId referenceDevice);

/// The `cpu` variant's answer, once it has been found identical to the reference's on 1,024 evenly spaced
/// queries. Throws KernelError if it is not.
Outputs answerCheckedOnSample(Setup& setup);

}  // namespace ks
