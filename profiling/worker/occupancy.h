#pragma once

#include <driver_types.h>

#include "profiling/model/case.h"

namespace ks {

/// The theoretical occupancy of a launch on such a GPU, by CUDA's own calculator. None if it does not know
/// the GPU.
std::optional<Occupancy> occupancyOf(const GpuWork& launch, const cudaDeviceProp& gpu);

}  // namespace ks
