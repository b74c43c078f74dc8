// The value's gradient for `summation=ordered`, which is bitwise repeatable.
#pragma once

#include "kernels/ops/ms_deform_attn_backward/launchers.h"

namespace ks::ms_deform_attn_backward {

KsStatus orderedWorkspaceSize(const KsCall& call, std::size_t* bytes);
template <bool Fused>
KsStatus orderedValueGradient(const KsCall& call);

}  // namespace ks::ms_deform_attn_backward
