// The fused op's chain rule on a GPU, for the kernels that leave their results in the workspace.
#pragma once

#include "kernels/ops/ms_deform_attn_backward/launchers.h"

namespace ks::ms_deform_attn_backward {

/// Writes the gradients of the references, offsets and logits.
KsStatus applyChainRule(const KsCall& call);

}  // namespace ks::ms_deform_attn_backward
