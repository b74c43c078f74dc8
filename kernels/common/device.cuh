// Warp-level helpers, and the CUDA runtime's errors as a launcher's status.
#pragma once

#include <cuda_runtime.h>

#include "kernels/common/device_limits.h"
#include "kernels/common/distance.h"

namespace ks {

constexpr int kWarp = 32;
constexpr unsigned kAllLanes = 0xffffffffU;

inline KsStatus status(cudaError_t error) {
  return error == cudaSuccess ? kOk : KsStatus{KS_FAILED, cudaGetErrorString(error)};
}
inline KsStatus launchStatus() { return status(cudaGetLastError()); }
inline cudaStream_t streamOf(const KsCall& call) { return static_cast<cudaStream_t>(call.stream); }

/// The resident threads of an SM, on the architecture that is being compiled for.
#if __CUDA_ARCH__ == 750
constexpr int kMaxThreadsPerSm = 1024;
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr int kMaxThreadsPerSm = 2048;
#else
constexpr int kMaxThreadsPerSm = 1536;
#endif

/// Clamps the minBlocksPerMultiprocessor argument of __launch_bounds__, which must not ask for more resident
/// threads than an SM holds.
constexpr int clampBlocksPerSm(int wanted, int threads) {
  return wanted * threads <= kMaxThreadsPerSm ? wanted : kMaxThreadsPerSm / threads;
}

struct LaunchShape {
  int blocks, threads;
  std::size_t sharedBytes = 0;
};

/// Makes a cooperative launch, in which all blocks are resident and so may wait for each other.
/// `launch(resident)` must call `launchCooperative` with at most that many blocks, and return its result.
///
/// The first try takes the kernel's occupancy times the SM count. A process that shares the GPU, under MPS or
/// in a green context, may own fewer SMs than that. The driver then refuses the launch, and the grid is
/// halved until it fits.
template <class Kernel, class Launch>
KsStatus withResidentBlocks(Kernel kernel, int threads, Launch launch) {
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  int blocksPerSm = 0;
  KS_TRY(status(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocksPerSm, kernel, threads, 0)));
  if (blocksPerSm == 0) return {KS_UNSUPPORTED, "this GPU cannot hold one block of the kernel"};
  for (int resident = blocksPerSm * limits.smCount;; resident /= 2) {
    const cudaError_t error = launch(resident);
    if (error != cudaErrorCooperativeLaunchTooLarge || resident == 1) return status(error);
    cudaGetLastError();
  }
}

template <class... Parameters>
cudaError_t launchCooperative(void (*kernel)(Parameters...), int blocks, int threads, cudaStream_t stream,
                              Parameters... parameters) {
  void* addresses[] = {&parameters...};
  return cudaLaunchCooperativeKernel(kernel, blocks, threads, addresses, 0, stream);
}

__device__ inline int laneId() { return threadIdx.x % kWarp; }
__device__ inline int warpId() { return threadIdx.x / kWarp; }

/// The maximum over the warp, returned to every lane. It is one redux.sync instruction on sm_80 and later.
/// @tparam Integer int or unsigned.
template <class Integer>
__device__ inline Integer warpMax(Integer value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(kAllLanes, value);
#else
  for (int step = kWarp / 2; step > 0; step /= 2) value = max(value, __shfl_xor_sync(kAllLanes, value, step));
  return value;
#endif
}

__device__ inline unsigned long long warpMax(unsigned long long value) {
  const unsigned high = warpMax(static_cast<unsigned>(value >> 32));
  const unsigned low = warpMax((value >> 32) == high ? static_cast<unsigned>(value) : 0U);
  return (static_cast<unsigned long long>(high) << 32) | low;
}

/// The minimum over the warp, returned to every lane.
/// @tparam Unsigned unsigned or unsigned long long.
template <class Unsigned>
__device__ inline Unsigned warpMin(Unsigned value) {
  return ~warpMax(~value);
}

/// An inclusive prefix sum over the warp's lanes.
__device__ inline int warpInclusiveSum(int value) {
#pragma unroll
  for (int step = 1; step < kWarp; step *= 2) {
    const int below = __shfl_up_sync(kAllLanes, value, step);
    if (laneId() >= step) value += below;
  }
  return value;
}

/// The sum over the warp, returned to every lane.
__device__ inline int warpSum(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(kAllLanes, value);
#else
  return __shfl_sync(kAllLanes, warpInclusiveSum(value), kWarp - 1);
#endif
}

/// Counts the bits of a ballot that belong to lower lanes than this one.
__device__ inline int lanesBefore(unsigned ballot) { return __popc(ballot & ((1U << laneId()) - 1)); }

__device__ inline Point position(float4 point) { return {point.x, point.y, point.z}; }
__device__ inline bool isFinite(Point p) { return isfinite(p.x) && isfinite(p.y) && isfinite(p.z); }

/// Maps floats to unsigned integers of the same order, so that integer reductions and atomics can compare
/// them.
__device__ inline unsigned toOrdered(float value) {
  const unsigned bits = __float_as_uint(value);
  return bits ^ ((bits >> 31) != 0 ? 0xffffffffU : 0x80000000U);
}
__device__ inline float fromOrdered(unsigned bits) {
  return __uint_as_float(bits ^ ((bits >> 31) != 0 ? 0x80000000U : 0xffffffffU));
}

__device__ inline Box emptyBox() {
  return {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

/// Expands a box to contain `p`. NaN coordinates are ignored.
__device__ inline Box expandBox(const Box& box, Point p) {
  return {{fminf(box.low.x, p.x), fminf(box.low.y, p.y), fminf(box.low.z, p.z)},
          {fmaxf(box.high.x, p.x), fmaxf(box.high.y, p.y), fmaxf(box.high.z, p.z)}};
}

/// The bounding box of all lanes' boxes.
__device__ inline Box warpUnion(const Box& box) {
  const auto minimum = [](float value) { return fromOrdered(warpMin(toOrdered(value))); };
  const auto maximum = [](float value) { return fromOrdered(warpMax(toOrdered(value))); };
  return {{minimum(box.low.x), minimum(box.low.y), minimum(box.low.z)},
          {maximum(box.high.x), maximum(box.high.y), maximum(box.high.z)}};
}

/// Removes the lowest set bit of a ballot and returns its lane.
__device__ inline int popLane(unsigned& ballot) {
  const int lane = __ffs(ballot) - 1;
  ballot &= ballot - 1;
  return lane;
}

}  // namespace ks
