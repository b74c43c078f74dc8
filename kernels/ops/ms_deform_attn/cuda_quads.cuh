// The specialised forward pass.
#pragma once

#include "kernels/ops/ms_deform_attn/quads.cuh"

namespace ks::ms_deform_attn {

/// hasSpecialisation must hold, and the rows of the value and of the output must be 16-byte aligned.
template <bool Fused>
KsStatus launchSpecialised(const KsCall& call);

}  // namespace ks::ms_deform_attn
