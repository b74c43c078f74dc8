// What a set of edge cases has varied.
#pragma once

#include "kernels/core/op.h"
#include "profiling/model/case.h"

namespace ks {

/// Adds the problem's axes, parameters, types and optional ports. Its batch was repeated `copies` times.
void noteCoverage(const OpSpec& spec, const Problem& problem, std::int64_t copies, Coverage& coverage);

}  // namespace ks
