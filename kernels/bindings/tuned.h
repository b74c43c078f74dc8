// The tuned launchers, by op. Each device's are in a file of their own, so that a binding for the CPU alone
// links no CUDA.
#pragma once

#include <string_view>

#include "kernels/include/kernelscope.h"

namespace ks::bind {

/// Null if there is no such op, or this build has no CUDA.
const KsKernel* cpuKernel(std::string_view op);
const KsKernel* cudaKernel(std::string_view op);

}  // namespace ks::bind
