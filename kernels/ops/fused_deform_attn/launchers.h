// Deformable attention that computes its samples' locations and weights itself. Its launchers are defined
// beside those of ms_deform_attn, as the same templates with the policy FusedSamples (samples.h).
#pragma once

#include "kernels/include/kernelscope.h"

namespace ks::fused_deform_attn {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

}  // namespace ks::fused_deform_attn
