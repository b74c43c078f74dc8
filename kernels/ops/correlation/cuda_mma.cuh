#pragma once

#include "kernels/common/device.cuh"
#include "kernels/ops/correlation/launchers.h"

namespace ks::correlation {

/// Launches the tensor-core kernel if the GPU and the tensors allow it, and sets `launched` accordingly.
/// @tparam T The element type: Half or BFloat16.
template <class T>
KsStatus tryTensorCores(const Args<T>& args, cudaStream_t stream, bool* launched);

}  // namespace ks::correlation
