// These launchers are defined beside those of ms_deform_attn_backward, as the same templates with the policy
// FusedSamples.
#pragma once

#include "kernels/include/kernelscope.h"

namespace ks::fused_deform_attn_backward {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

}  // namespace ks::fused_deform_attn_backward
