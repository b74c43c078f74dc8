// PointNet++'s set abstraction layer. It is no launcher of its own: each variant chains that variant of fps,
// ball_query and group_points, and all share libtorch's MLP.
#pragma once

#include "kernels/core/op.h"

namespace ks::set_abstraction {

/// Adds each variant, and its stages, to the op.
void addVariants(Op& op);

}  // namespace ks::set_abstraction
