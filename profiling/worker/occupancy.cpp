#include "profiling/worker/occupancy.h"

#include <cuda_occupancy.h>

namespace ks {

std::optional<Occupancy> occupancyOf(const GpuWork& launch, const cudaDeviceProp& gpu) {
  const cudaOccDeviceProp properties(gpu);
  const cudaOccDeviceState state;
  const int threads = launch.block[0] * launch.block[1] * launch.block[2];
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = gpu.maxThreadsPerBlock;
  function.numRegs = launch.registers;
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = launch.sharedBytes;
  function.numBlockBarriers = 1;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &function, &state, threads,
                                              launch.sharedBytes) != CUDA_OCC_SUCCESS ||
      result.activeBlocksPerMultiprocessor == 0)
    return {};
  const double blocks = result.activeBlocksPerMultiprocessor;
  const int warps = (threads + gpu.warpSize - 1) / gpu.warpSize;
  Occupancy occupancy{
      100 * blocks * warps * gpu.warpSize / gpu.maxThreadsPerMultiProcessor,
      1.0 * launch.grid[0] * launch.grid[1] * launch.grid[2] / (blocks * gpu.multiProcessorCount),
      OccupancyLimiter::Blocks};
  // Of equal limits the last is taken, as for a report of Nsight Compute's.
  for (const auto& [factor, limiter] : {std::pair(OCC_LIMIT_SHARED_MEMORY, OccupancyLimiter::SharedMemory),
                                        {OCC_LIMIT_REGISTERS, OccupancyLimiter::Registers},
                                        {OCC_LIMIT_BLOCKS, OccupancyLimiter::Blocks},
                                        {OCC_LIMIT_WARPS, OccupancyLimiter::Warps}}) {
    if ((result.limitingFactors & factor) != 0) occupancy.limiter = limiter;
  }
  return occupancy;
}

}  // namespace ks
