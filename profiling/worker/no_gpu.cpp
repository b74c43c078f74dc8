// Stands in for gpu_device.cpp in a build without CUDA.
#include "kernels/core/error.h"
#include "profiling/worker/device.h"

namespace ks {
namespace {
constexpr const char* kReason = "this build of KernelScope has no CUDA";
}

std::string describeGpus(MachineInfo& /*machine*/) { return kReason; }

std::unique_ptr<Device> openGpu(int /*index*/) { throw MachineError(kReason); }

}  // namespace ks
