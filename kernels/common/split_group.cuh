// Reorders the 1024 points of a block into the leaves of a balanced k-d tree, with one point per thread and
// one leaf per warp.
#pragma once

#include "kernels/common/spatial_index.cuh"

namespace ks {

__device__ inline Box boxOf(float4 point) {
  return indexOf(point) < 0 ? emptyBox() : expandBox(emptyBox(), position(point));
}

/// A bitonic sort of one key per thread, ascending within each aligned run of `span` threads. Steps across
/// warps go through shared memory, which is double-buffered so that each needs only one barrier.
__device__ inline unsigned sortWithin(unsigned key, int span, unsigned (&exchange)[2][kGroupPoints]) {
  int side = 0;
  for (int size = 2; size <= span; size *= 2) {
    const bool ascending = size == span || (threadIdx.x & size) == 0;
    for (int step = size / 2; step > 0; step /= 2) {
      unsigned other;
      if (step >= kWarp) {
        exchange[side][threadIdx.x] = key;
        __syncthreads();
        other = exchange[side][threadIdx.x ^ step];
        side ^= 1;
      } else {
        other = __shfl_xor_sync(kAllLanes, key, step);
      }
      key = ((threadIdx.x & step) == 0) == ascending ? min(key, other) : max(key, other);
    }
  }
  return key;
}

/// Splits the points at the median of the longest axis, five levels deep, and returns the point that this
/// thread ends up with. The resulting buckets overlap less than runs of the Hilbert curve do. Padding stays
/// at the end.
__device__ inline float4 splitGroup(float4 point) {
  __shared__ float4 points[kGroupPoints];
  __shared__ unsigned exchange[2][kGroupPoints];
  __shared__ Box boxes[kFanOut];

  for (int span = kGroupPoints; span > kFanOut; span /= 2) {
    const Box bucket = warpUnion(boxOf(point));
    if (laneId() == 0) boxes[warpId()] = bucket;
    points[threadIdx.x] = point;
    __syncthreads();
    const int warps = span / kWarp;
    const Box box = warpUnion(boxes[((warpId() / warps) * warps) + (laneId() % warps)]);

    const Point side{box.high.x - box.low.x, box.high.y - box.low.y, box.high.z - box.low.z};
    const float longest = fmaxf(side.x, fmaxf(side.y, side.z));
    const float along = longest == side.x   ? point.x - box.low.x
                        : longest == side.y ? point.y - box.low.y
                                            : point.z - box.low.z;
    constexpr unsigned kPlaces = 1U << 20;
    const unsigned place =
        indexOf(point) < 0 ? kPlaces + 1 : static_cast<unsigned>(__saturatef(along / longest) * kPlaces);
    point = points[sortWithin((place * kGroupPoints) + threadIdx.x, span, exchange) % kGroupPoints];
    __syncthreads();
  }
  return point;
}

}  // namespace ks
