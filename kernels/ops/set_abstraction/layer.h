// PointNet++'s set abstraction layer. It is no launcher of its own: each variant chains that variant of fps,
// ball_query and group_points, and libtorch's MLP. `cuda` fuses the last two where it can.
#pragma once

#include "kernels/core/op.h"

namespace ks::set_abstraction {

/// Adds each variant, and its stages, to the op.
void addVariants(Op& op);

}  // namespace ks::set_abstraction
