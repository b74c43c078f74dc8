// Takes what a function of tensors has returned to where the checks can read it.
#pragma once

#include "kernels/core/op.h"

namespace ks {

/// Enqueues a copy of each result into the call's output of the same index, converting its dtype. A result
/// that is shorter along an axis fills the start of that axis.
void copyToOutputs(std::span<const KsTensor> results, const KsCall& call);

/// Enqueues the writing of one value to every element of an output.
void fillOutput(const KsCall& call, std::size_t port, std::int64_t value);

Array copyToHost(const KsTensor& view);

/// Calls the function once and returns all of its results, whatever their shapes. The inputs are copied to
/// the GPU of that index, or with none stay on the CPU. Throws what the function throws.
Outputs evaluate(const TorchCallable& function, std::span<const Array> inputs,
                 std::span<const KsParam> params, std::optional<int> gpu);

}  // namespace ks
