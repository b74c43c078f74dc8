// CUDA's errors for an old driver and an old GPU name neither the version that was found nor the one that is
// needed. This finds both out, after a launcher has failed.
#pragma once

#include <string>

namespace ks::bind {

/// Why this build's kernels cannot run on the calling thread's GPU, and what to do. It is blank if they can,
/// or if the process has not loaded the driver.
std::string whyGpuIsUnsupported();

}  // namespace ks::bind
