// The backward pass of correlation for rows that consist of whole aligned vectors of 4 pixels, called
// quads.
//
// The left features' gradient at x is the sum over d of gradient[d, x] * right[x - d], and the right
// features' is that of gradient[d, x + d] * left[x + d]. Four disparities of a quad need two adjacent quads
// of the other view: the near one, which the step before has left in registers, and the far one. Each step
// therefore loads one quad for each channel and one for each disparity, for 128 multiply-adds. Warps never
// wait for each other.
//
//   block   4 warps of the same or adjacent pixels, so that they share the gradient in L1
//   warp    one view, and 128 consecutive pixels, which may span rows, by 8 channels of one group
//   lane    one quad by those 8 channels, in 32 accumulators
//
// The other view is staged in shared memory, since a warp's shifted 16-byte loads would each straddle two
// lines of L1.
#pragma once

#include "kernels/common/dense/packed_vector.cuh"
#include "kernels/ops/correlation/launchers.h"

namespace ks::correlation_backward::vectors {

constexpr int kQuad = 4;
constexpr int kWarps = 4;
constexpr int kChannels = 8;

using Quad = Vector<kQuad>;

// A warp's window of the other view: its own 32 quads, and those that 64 more disparities reach.
constexpr int kHaloQuads = 16;
using Window = Quad[kChannels][kWarp + kHaloQuads];

// The gradients of four disparities, for the lane's four pixels. `row` points at the lane's quad in the first
// of them, moved along by that disparity for the right view. Where a pixel has no match, the gradient is
// zero.
template <bool IsRight, class T>
__device__ __forceinline__ void loadWeights(const T* row, int area, int rows, bool hasNear, bool hasFar,
                                            Quad (&weights)[kQuad]) {
  PackedVector<kQuad, T> own[kQuad], beyond[kQuad];
#pragma unroll
  for (int j = 0; j < kQuad; ++j) {
    own[j].loadIf(hasNear && j < rows, row + (j * area));
    beyond[j].loadIf(IsRight && j > 0 && hasFar && j < rows && laneId() == kWarp - 1,
                     row + (j * area) + kQuad);
  }
#pragma unroll
  for (int j = 0; j < kQuad; ++j) {
#pragma unroll
    for (int i = 0; i < kQuad; ++i) {
      float& weight = weights[j].data[i];
      if (!IsRight) {
        weight = i >= j || hasFar ? own[j].values().data[i] : 0;
      } else if (i + j < kQuad) {
        weight = own[j].values().data[i + j];
      } else {
        // The following quad is the next lane's own, so only the last lane has loaded it.
        weight = beyond[j].values().data[i + j - kQuad];
        const float next = __shfl_down_sync(kAllLanes, own[j].values().data[i + j - kQuad], 1);
        if (hasFar && laneId() < kWarp - 1) weight = next;
      }
    }
  }
}

template <bool IsRight>
__device__ __forceinline__ void addProducts(const Quad (&weights)[kQuad], int rows,
                                            const Quad (&near)[kChannels], const Quad (&far)[kChannels],
                                            Quad (&sums)[kChannels]) {
#pragma unroll
  for (int j = 0; j < kQuad; ++j) {
    // A zero weight would still propagate an infinite feature.
    if (j > 0 && j >= rows) break;
#pragma unroll
    for (int c = 0; c < kChannels; ++c) {
#pragma unroll
      for (int i = 0; i < kQuad; ++i) {
        const int at = IsRight ? i + j : i - j;
        const float feature = (at >= 0 && at < kQuad ? near : far)[c].data[(at + kQuad) % kQuad];
        sums[c].data[i] = fmaf(weights[j].data[i], feature, sums[c].data[i]);
      }
    }
  }
}

// `gradient` and `other` point at the lane's own pixels, in the first disparity and the first channel.
template <bool IsRight, class T>
__device__ __forceinline__ void sumOverDisparities(const Args<T>& args, const T* gradient, const T* other,
                                                   int channels, int pixel, Window& window,
                                                   Quad (&sums)[kChannels]) {
  const int area = args.area();
  const int column = pixel % args.width;
  // The pixels between the lane's and the edge of the image that the disparities lead toward.
  const int reach = pixel >= area ? -kQuad : (IsRight ? args.width - kQuad - column : column);
  const int disparities = min(args.disparities, args.width);
  const int own = laneId() + (IsRight ? 0 : kHaloQuads);
  for (int base = 0; base < disparities; base += kQuad * kHaloQuads) {
    __syncwarp();
#pragma unroll
    for (int pass = 0; pass < 2; ++pass) {
      const int quad = (pass * kWarp) + laneId();
      const int offset = (IsRight ? base : -base) + (kQuad * (quad - own));
      if (quad >= kWarp + kHaloQuads) break;
      PackedVector<kQuad, T> quads[kChannels];
#pragma unroll
      for (int c = 0; c < kChannels; ++c)
        quads[c].loadIf(c < channels && pixel + offset >= 0 && pixel + offset < area,
                        other + (c * area) + offset);
#pragma unroll
      for (int c = 0; c < kChannels; ++c) window[c][quad] = quads[c].values();
    }
    __syncwarp();
    Quad near[kChannels];
#pragma unroll
    for (int c = 0; c < kChannels; ++c) near[c] = base <= reach ? window[c][own] : Quad{};
    const int steps = min(divideUp(disparities - base, kQuad), kHaloQuads);
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      const int first = base + (kQuad * step);
      const T* row = gradient + (first * area) + (IsRight ? first : 0);
      Quad weights[kQuad], far[kChannels];
      loadWeights<IsRight>(row, area, disparities - first, first <= reach, first < reach, weights);
      // Any four adjacent lanes prefetch the four rows of the next step.
      if (first + kQuad + (laneId() % kQuad) < disparities && first < reach)
        prefetchToL1(row + ((kQuad + (laneId() % kQuad)) * area));
#pragma unroll
      for (int c = 0; c < kChannels; ++c) {
        far[c] = {};
        if (first < reach) far[c] = window[c][IsRight ? own + step + 1 : own - step - 1];
      }
      addProducts<IsRight>(weights, disparities - first, near, far, sums);
#pragma unroll
      for (int c = 0; c < kChannels; ++c) near[c] = far[c];
    }
  }
}

// The warps are groups by `tiles` of pixels by the two views by `chunks` of channels, of which the last
// varies fastest.
// @tparam T The element type: float, Half or BFloat16.
template <class T>
__global__ void __launch_bounds__(kWarps* kWarp, 4)
    correlationBackwardVectorKernel(Args<T> args, int tiles, int chunks) {
  __shared__ Window windows[kWarps];
  const unsigned task = (blockIdx.x * kWarps) + warpId();
  const int firstChannel = (task % chunks) * kChannels;
  const bool isRight = (task / chunks) % 2 != 0;
  const int pixel = ((((task / chunks / 2) % tiles) * kWarp) + laneId()) * kQuad;
  const int group = task / chunks / 2 / tiles;
  if (group >= args.groups) return;
  const int channels = args.channels - firstChannel;
  const int first = (((group * args.channels) + firstChannel) * args.area()) + pixel;
  const T* gradient = args.gradient + (group * args.disparities * args.area()) + pixel;
  Quad sums[kChannels] = {};
  if (isRight) {
    sumOverDisparities<true>(args, gradient, args.left + first, channels, pixel, windows[warpId()], sums);
  } else {
    sumOverDisparities<false>(args, gradient, args.right + first, channels, pixel, windows[warpId()], sums);
  }
  T* output = (isRight ? args.rightGradient : args.leftGradient) + first;
#pragma unroll
  for (int c = 0; c < kChannels; ++c) {
#pragma unroll
    for (float& sum : sums[c].data) sum *= args.scale();
    if (c < channels && pixel < args.area()) storeNarrowed(output + (c * args.area()), sums[c]);
  }
}

template <class T>
KsStatus run(const Args<T>& args, cudaStream_t stream) {
  const int tiles = divideUp(args.area(), kQuad * kWarp);
  const int chunks = divideUp(args.channels, kChannels);
  const std::int64_t warps = std::int64_t{2} * args.groups * tiles * chunks;
  correlationBackwardVectorKernel<<<(warps + kWarps - 1) / kWarps, kWarps * kWarp, 0, stream>>>(args, tiles,
                                                                                                chunks);
  return launchStatus();
}

}  // namespace ks::correlation_backward::vectors
