#include <algorithm>

#include "kernels/common/device.cuh"

namespace ks {
namespace {

thread_local std::optional<DeviceLimits> currentCap;

}  // namespace

KsStatus deviceLimits(DeviceLimits* limits) {
  int device = 0;
  int major = 0;
  int minor = 0;
  KS_TRY(status(cudaGetDevice(&device)));
  KS_TRY(status(cudaDeviceGetAttribute(&limits->smCount, cudaDevAttrMultiProcessorCount, device)));
  KS_TRY(status(cudaDeviceGetAttribute(&limits->sharedBytes, cudaDevAttrMaxSharedMemoryPerBlock, device)));
  KS_TRY(status(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device)));
  KS_TRY(status(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device)));
  limits->capability = (10 * major) + minor;
  if (currentCap) {
    *limits = {currentCap->smCount, std::min(limits->sharedBytes, currentCap->sharedBytes),
               std::min(limits->capability, currentCap->capability)};
  }
  return kOk;
}

void capDeviceLimits(std::optional<DeviceLimits> cap) { currentCap = cap; }

}  // namespace ks
