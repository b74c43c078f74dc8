// The gradients of the samples, specialised for the shapes that models usually have.
#pragma once

#include "kernels/ops/ms_deform_attn/quads.cuh"
#include "kernels/ops/ms_deform_attn_backward/launchers.h"

namespace ks::ms_deform_attn_backward {

/// Whether the specialised kernel applies.
template <class T, class S>
bool hasSpecialisation(const Args<T, S>& args) {
  using ms_deform_attn::kQuad;
  constexpr int kWidth = kMaxVectorWidth<T>;
  return canVectorise<kWidth>(args.channels, args.gradient, args.value) &&
         ms_deform_attn::hasSpecialisation(args, args.channels / kWidth) &&
         isVectorAligned<2 * kQuad>(args.positionGradient) && isVectorAligned<kQuad>(args.scoreGradient);
}

/// Writes every output but the value's gradient.
template <bool Fused>
KsStatus launchSpecialised(const KsCall& call);

}  // namespace ks::ms_deform_attn_backward
