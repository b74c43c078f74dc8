#pragma once

#include "profiling/worker/device.h"

namespace ks {

/// Both functions wait for the GPU. `before` runs ahead of each call, unrecorded, and shows which stream is
/// ours. CUPTI is detached afterwards, so that it slows no other pass.
Profile profileWithCupti(const std::function<void()>& before, const std::function<void()>& call, int calls);

/// The modules that CUDA loads during `work`, which it does at their first use. None without CUPTI.
std::vector<std::string> cubinsLoadedBy(const std::function<void()>& work);

}  // namespace ks
