// The bridge from the C interface to libtorch, for references. Slow to compile: include it nowhere else.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

#include "kernels/include/kernelscope.h"

namespace ks {

/// A tensor over the view's own memory; undefined for an absent port.
at::Tensor toTorch(const KsTensor& view);
/// That of its outputs, or of its first input if the call has no outputs.
at::Device deviceOf(const KsCall& call);

/// Runs `body` without autograd, with libtorch's work going to the call's stream. What libtorch throws
/// comes out as KernelError.
KsStatus runWithTorch(const KsCall& call, const std::function<void()>& body);

}  // namespace ks
