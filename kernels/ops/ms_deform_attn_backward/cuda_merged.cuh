// The value's gradient, for problems in which many samples share each pixel.
#pragma once

#include "kernels/ops/ms_deform_attn_backward/launchers.h"

namespace ks::ms_deform_attn_backward {

/// Adds the value's gradient to `sums`. The preceding work on the stream must be the `zeroSums` that clears
/// them.
template <bool Fused>
KsStatus accumulateValueGradient(const KsCall& call, float* sums);

}  // namespace ks::ms_deform_attn_backward
