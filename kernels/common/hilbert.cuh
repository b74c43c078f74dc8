// The position of a point along a Hilbert curve that covers its cloud, apart from any far outliers.
#pragma once

#include "kernels/common/spatial_index.cuh"

namespace ks {

constexpr int kAxisBits = 10;
constexpr int kCodeBits = 3 * kAxisBits;

/// The Hilbert index of a grid cell, by Skilling's method (AIP Conf. Proc. 707, 2004).
__device__ inline unsigned hilbertCode(unsigned (&cell)[3]) {
  for (unsigned bit = 1U << (kAxisBits - 1); bit > 1; bit >>= 1) {
    for (unsigned& axis : cell) {
      if ((axis & bit) != 0) {
        cell[0] ^= bit - 1;
      } else {
        const unsigned exchange = (cell[0] ^ axis) & (bit - 1);
        cell[0] ^= exchange;
        axis ^= exchange;
      }
    }
  }
  unsigned code = 0;
  for (int bit = kAxisBits - 1; bit >= 0; --bit) {
    for (const unsigned axis : cell) code = (code << 1) | ((axis >> bit) & 1);
  }
  for (int shift = 1; shift < 32; shift *= 2) code ^= code >> shift;  // undo the Gray code
  return code;
}

/// The Hilbert index of a point. A point outside the cube is clamped to the nearest cell, and a NaN
/// coordinate maps to the first cell of its axis.
__device__ inline unsigned hilbertCode(Point p, const Cube& cube) {
  const auto along = [&](float value, float low) {
    return static_cast<unsigned>(__saturatef((value - low) / cube.side) * ((1 << kAxisBits) - 1));
  };
  unsigned cell[3] = {along(p.x, cube.low.x), along(p.y, cube.low.y), along(p.z, cube.low.z)};
  return hilbertCode(cell);
}

/// Estimates a cloud's bounding cube from 1024 sampled points. Far outliers are excluded, because they would
/// squeeze all other points into a few cells. Each warp computes the bounding box of 32 samples, and bounds
/// that exceed the median box by more than twice its longest side are clamped. A block of 1024 threads must
/// call it.
__device__ inline Cube findBoundingCube(const Point* points, int length) {
  __shared__ float allBounds[6][kWarp];
  __shared__ float medians[6];

  Box box = emptyBox();
  if (length > 0) {
    // Fibonacci hashing spreads each warp's samples over the whole cloud.
    const Point p = points[__umulhi(threadIdx.x * 0x9e3779b9U, length)];
    if (isFinite(p)) box = expandBox(box, p);
  }
  box = warpUnion(box);
  const float warpBounds[6] = {box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z};
  __syncthreads();
  for (int i = 0; i < 6; ++i) {
    if (laneId() == 0) allBounds[i][warpId()] = warpBounds[i];
  }
  __syncthreads();
  for (int i = 0; i < 6; ++i) {
    const float other = allBounds[i][laneId()];
    const int rank = __popc(
        __ballot_sync(kAllLanes, other < warpBounds[i] || (other == warpBounds[i] && laneId() < warpId())));
    if (rank == kWarp / 2 && laneId() == 0) medians[i] = warpBounds[i];
  }
  __syncthreads();

  const float medianSide =
      fmaxf(medians[3] - medians[0], fmaxf(medians[4] - medians[1], medians[5] - medians[2]));
  const float margin = medianSide > 0 ? 2 * medianSide : INFINITY;
  float low[3];
  float side = 0;  // All axes share one side, because cubic cells give compact buckets.
  for (int axis = 0; axis < 3; ++axis) {
    low[axis] = fmaxf(fromOrdered(warpMin(toOrdered(allBounds[axis][laneId()]))), medians[axis] - margin);
    const float high =
        fminf(fromOrdered(warpMax(toOrdered(allBounds[3 + axis][laneId()]))), medians[3 + axis] + margin);
    side = fmaxf(side, high - low[axis]);
  }
  return {{low[0], low[1], low[2]}, side};
}

}  // namespace ks
