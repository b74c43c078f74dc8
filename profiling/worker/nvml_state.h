#pragma once

#include "profiling/model/case.h"

namespace ks {

/// Only reads. The driver's library is loaded when first needed; without it, `state` stays as it is.
void observeWithNvml(const char* pciBusId, std::optional<GpuState>& state);

}  // namespace ks
