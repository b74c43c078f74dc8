// What launch sizes and methods are chosen from.
#pragma once

#include <optional>

#include "kernels/include/kernelscope.h"

namespace ks {

struct DeviceLimits {
  int smCount;
  int sharedBytes;  ///< for one block. No kernel opts in to more than the 48 KB that every GPU gives.
  int capability;   ///< 90 for sm_90
};

/// Those of the current GPU.
KsStatus deviceLimits(DeviceLimits* limits);

/// Makes this thread's launchers take every GPU for one no larger than `cap`, so that a large card can run
/// the paths of a small one. A workspace must be sized under the cap that it is used with.
void capDeviceLimits(std::optional<DeviceLimits> cap);

}  // namespace ks
