#include "profiling/worker/static_profile.h"

#include <algorithm>

#include "profiling/counters/disassembly.h"
#include "profiling/worker/ncu_recorder.h"

namespace ks {

KernelProfile staticProfileOf(std::span<const GpuWork> work, std::span<const std::string> cubins) {
  Disassembly functions;
  for (const std::string& cubin : cubins) {
    if (cubin.find(".debug_line") != std::string::npos) functions.merge(disassemble(cubin));
  }
  KernelProfile profile{{.isMeasured = false}};
  for (const GpuWork& launch : work) {
    if (!launch.isKernel()) continue;
    KernelCounters& kernel = profile.counters.kernels.emplace_back(
        KernelCounters{launch.name, launch.launches, launch.grid, launch.block});
    kernel.values.durationNs = 1e6 * launch.ms / launch.launches;
    kernel.values.registers = launch.registers;
    kernel.values.sharedBytes = launch.sharedBytes;
    if (launch.occupancy) {
      kernel.values.theoreticalOccupancyPercent = launch.occupancy->percent;
      kernel.values.waves = launch.occupancy->waves;
      kernel.limiter = launch.occupancy->limiter;
    }
    // CUPTI's name may be cut short.
    const auto function = functions.lower_bound(launch.name);
    const bool isFound = function != functions.end() && function->first.starts_with(launch.name);
    profile.listing.kernels.push_back(isFound ? function->second : std::vector<Instruction>());
  }
  resolveSources(profile.listing);
  return profile;
}

}  // namespace ks
