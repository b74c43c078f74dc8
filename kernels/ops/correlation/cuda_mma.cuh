#pragma once

#include "kernels/common/device.cuh"
#include "kernels/ops/correlation/launchers.h"

namespace ks::correlation {

/// Launches the kernel for tensor cores if the GPU and the tensors suit it, and says whether it has. T is
/// Half or BFloat16.
template <class T>
KsStatus tryTensorCores(const Args<T>& args, cudaStream_t stream, bool* launched);

}  // namespace ks::correlation
