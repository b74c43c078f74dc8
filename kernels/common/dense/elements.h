// Helpers for launchers whose tensors may be float32, float16 or bfloat16. All of them accumulate in float32.
#pragma once

#include <type_traits>

#include "kernels/common/launcher.h"
#include "kernels/core/half.h"

namespace ks {

template <class T>
inline constexpr bool kIsFloat = std::is_same_v<T, float>;

/// `condition ? a : b`, written without a branch so that the compiler can vectorise CPU loops that use it.
KS_CONVERSION float choose(bool condition, float a, float b) {
#ifdef __CUDA_ARCH__
  return condition ? a : b;
#else
  return sameBits<float>(chooseBits(condition, sameBits<std::uint32_t>(a), sameBits<std::uint32_t>(b)));
#endif
}

inline int extent(const KsTensor& tensor, int axis) { return static_cast<int>(tensor.shape[axis]); }

/// The total size of a call's inputs and outputs. A dense op keeps its workspace within this size.
inline std::size_t portBytes(const KsCall& call) {
  std::size_t total = 0;
  for (int port = 0; port < call.input_count + call.output_count; ++port) {
    const KsTensor& tensor =
        port < call.input_count ? call.inputs[port] : call.outputs[port - call.input_count];
    std::size_t bytes = tensor.type_bits / 8;
    for (int axis = 0; axis < tensor.ndim; ++axis) bytes *= tensor.shape[axis];
    total += bytes;
  }
  return total;
}

/// Rejects empty tensors, and those too large for 32-bit indices. The limit is half of int's range, so that a
/// loop may step past the end without overflow.
inline KsStatus checkSizes(const KsCall& call) {
  for (int port = 0; port < call.input_count + call.output_count; ++port) {
    const KsTensor& tensor =
        port < call.input_count ? call.inputs[port] : call.outputs[port - call.input_count];
    double elements = 1;
    for (int axis = 0; axis < tensor.ndim; ++axis) elements *= static_cast<double>(tensor.shape[axis]);
    if (elements == 0) return {KS_UNSUPPORTED, "a tensor has an axis of length 0"};
    if (elements > (1 << 30)) return {KS_UNSUPPORTED, "a tensor has more than 2^30 elements"};
  }
  return kOk;
}

/// Calls `body` with a value of the tensor's element type: float, Half or BFloat16.
template <class Body>
KsStatus withElementType(const KsTensor& tensor, Body body) {
  if (tensor.type_code == KS_TYPE_FLOAT && tensor.type_bits == 32) return body(float{});
  if (tensor.type_code == KS_TYPE_FLOAT && tensor.type_bits == 16) return body(Half{});
  if (tensor.type_code == KS_TYPE_BFLOAT && tensor.type_bits == 16) return body(BFloat16{});
  return {KS_UNSUPPORTED, "the tensors must be float32, float16 or bfloat16"};
}

/// Calls `body` with Args<T>(call), where T is the first output's type.
/// @tparam Args The op's arguments, as a template of the element type that is constructed from a KsCall.
template <template <class> class Args, class Body>
KsStatus withArgs(const KsCall& call, Body body) {
  KS_TRY(checkSizes(call));
  return withElementType(call.outputs[0], [&](auto element) { return body(Args<decltype(element)>(call)); });
}

template <class T>
const T* inputOf(const KsCall& call, int port) {
  return static_cast<const T*>(call.inputs[port].data);
}

template <class T>
T* outputOf(const KsCall& call, int port) {
  return static_cast<T*>(call.outputs[port].data);
}

/// A `workspace_size` function for an op that accumulates a 16-bit output in a float32 workspace. A float32
/// output is accumulated in place and needs none.
/// @tparam Port The index of that output.
template <int Port>
KsStatus sumsWorkspaceSize(const KsCall* call, std::size_t* bytes) {
  KS_TRY(checkSizes(*call));
  const KsTensor& output = call->outputs[Port];
  *bytes = output.type_bits == 32 ? 0 : sizeof(float);
  for (int axis = 0; axis < output.ndim; ++axis) *bytes *= output.shape[axis];
  return kOk;
}

/// Views the workspace as one array of `count` elements.
template <class T>
KsStatus workspaceOf(const KsCall& call, std::size_t count, T** array) {
  *array = static_cast<T*>(call.workspace);
  return checkWorkspace(call, count * sizeof(T));
}

/// Finds the float32 accumulators for an output of `count` elements: the output itself if it is float32, and
/// otherwise the workspace.
template <class T>
KsStatus sumsFor(T* output, std::size_t count, const KsCall& call, float** sums) {
  if constexpr (kIsFloat<T>) {
    *sums = output;
    return kOk;
  } else {
    return workspaceOf(call, count, sums);
  }
}

}  // namespace ks
