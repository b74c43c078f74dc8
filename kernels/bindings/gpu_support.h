// What the bindings ask of the NVIDIA driver itself.
#pragma once

#include <string>

namespace ks::bind {

/// Why this build's kernels cannot run on the calling thread's GPU, and what to do. It is blank if they can,
/// or if the process has not loaded the driver. CUDA's own errors name neither the version that was found nor
/// the one that is needed.
std::string whyGpuIsUnsupported();

/// Waits for a stream on which this thread has launched. Throws std::runtime_error if its work has failed.
void awaitStream(void* stream);

}  // namespace ks::bind
