#pragma once

#include "kernels/core/op.h"
#include "profiling/model/case.h"

namespace ks {

/// Sets the row's shapes, dtypes and maximum errors. `actual` has float32 in the place of 16-bit floats.
void noteTensors(const OpSpec& spec, const Problem& problem, const Outputs& expected, const Outputs& actual,
                 Case& row);

}  // namespace ks
