#pragma once

#include "profiling/model/listing.h"
#include "profiling/worker/device.h"

namespace ks {

/// What can be known of a call's kernels without hardware counters: their launches as CUPTI saw them, and
/// their SASS from those of the cubins that have line information.
KernelProfile staticProfileOf(std::span<const GpuWork> work, std::span<const std::string> cubins);

}  // namespace ks
