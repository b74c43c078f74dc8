// y = activation(x + bias), forward and backward: the launchers, and what they share.
//
// The bias runs along the last axis, and is added in float32. Every result is finite wherever x + bias is.
// Only the backward pass needs a workspace, for the bias gradient's partial sums. Every variant but the
// backward pass's `cuda-basic` is bitwise repeatable.
#pragma once

#include "kernels/common/dense/elements.h"

namespace ks::bias_act {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

/// In the order of the spec's choices.
enum class Activation : std::uint8_t { Gelu, GeluTanh, Silu, Mish };

inline Activation activationOf(const KsCall& call) { return static_cast<Activation>(call.params[0].integer); }

/// Calls `body` with the activation as a std::integral_constant, so that it can be a template argument.
template <class Body>
KsStatus withActivation(Activation kind, Body body) {
  if (kind == Activation::Gelu) return body(std::integral_constant<Activation, Activation::Gelu>());
  if (kind == Activation::GeluTanh) return body(std::integral_constant<Activation, Activation::GeluTanh>());
  if (kind == Activation::Silu) return body(std::integral_constant<Activation, Activation::Silu>());
  return body(std::integral_constant<Activation, Activation::Mish>());
}

/// The arguments of the forward pass.
/// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct Args {
  const T* x;     ///< [rows, channels]
  const T* bias;  ///< [channels]
  T* output;      ///< [rows, channels]
  int rows, channels;
  Activation activation;

  explicit Args(const KsCall& call, int firstPort = 0)
      : x(inputOf<T>(call, firstPort)),
        bias(inputOf<T>(call, firstPort + 1)),
        output(outputOf<T>(call, 0)),
        rows(extent(call.outputs[0], 0) * extent(call.outputs[0], 1)),
        channels(extent(call.outputs[0], 2)),
        activation(activationOf(call)) {}
};

}  // namespace ks::bias_act

namespace ks::bias_act_backward {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

/// The arguments of the backward pass, in which `output` is the gradient of x.
/// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct Args : bias_act::Args<T> {
  const T* gradient;
  T* biasGradient;

  explicit Args(const KsCall& call)
      : bias_act::Args<T>(call, 1), gradient(inputOf<T>(call, 0)), biasGradient(outputOf<T>(call, 1)) {}
};

}  // namespace ks::bias_act_backward
