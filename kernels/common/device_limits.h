// The properties of the GPU from which launchers choose their algorithms and launch configurations.
#pragma once

#include <optional>

#include "kernels/include/kernelscope.h"

namespace ks {

struct DeviceLimits {
  int smCount;
  int sharedBytes;  ///< per block. No kernel opts in to more than the default 48 KB.
  int capability;   ///< the compute capability: 90 for sm_90
};

/// Queries the current GPU.
KsStatus deviceLimits(DeviceLimits* limits);

/// Caps the limits that launchers see on this thread, so that a large GPU can test the code paths of a small
/// one. A workspace must be sized under the same cap as the launch that uses it. The SM count is
/// taken as given, so that one above the GPU's own stands for a process that owns only part of a GPU.
void capDeviceLimits(std::optional<DeviceLimits> cap);

}  // namespace ks
