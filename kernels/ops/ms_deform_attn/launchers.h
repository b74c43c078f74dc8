// Multi-scale deformable attention, forward and backward: the launchers, and what they share.
//
// A sample lies at pixel = (location * size) - 0.5, in (x, y) order. It is interpolated bilinearly, with
// zeros outside the level. A location that is not finite counts as outside.
//
// By default the levels are consecutive in the value, and fill it. With the optional input `starts` they may
// lie anywhere within it. The CPU launchers reject levels that do not fit. On a GPU such levels fail a
// device-side assertion, and no access leaves the tensors in the meantime.
//
// The forward pass needs no workspace, and is bitwise repeatable. So is the backward pass on the CPU. On a
// GPU the value's gradient is accumulated with atomics, whose order varies, unless `summation` is `ordered`.
// The tuned variant then sorts the samples, with a workspace of 24 bytes per sample, and the textbook variant
// reports the call as unsupported.
//
// fused_deform_attn follows the same rules. Its backward pass also keeps 12 bytes per sample in the
// workspace.
#pragma once

#include "kernels/ops/fused_deform_attn/launchers.h"
#include "kernels/ops/ms_deform_attn/samples.h"

namespace ks::ms_deform_attn {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

/// The arguments of the forward pass.
/// @tparam T The element type: float, Half or BFloat16.
/// @tparam S GivenSamples or FusedSamples.
template <class T, class S>
struct Args : S {
  static constexpr int kValuePort = 0;

  const T* value;  ///< [batch, pixels, heads, channels]
  T* output;       ///< [batch, queries, heads * channels]

  explicit Args(const KsCall& call)
      : S(call.inputs, call.input_count), value(inputOf<T>(call, 0)), output(outputOf<T>(call, 0)) {}
};

}  // namespace ks::ms_deform_attn
