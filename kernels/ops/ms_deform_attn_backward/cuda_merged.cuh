// The value's gradient, where samples are many enough to meet.
#pragma once

#include "kernels/ops/ms_deform_attn_backward/launchers.h"

namespace ks::ms_deform_attn_backward {

/// To sums whose clearing has just been queued.
KsStatus accumulateValueGradient(const KsCall& call, float* sums);

}  // namespace ks::ms_deform_attn_backward
