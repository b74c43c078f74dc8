// The tuned backward pass of correlation, which gathers both gradients and needs no atomics. Most problems
// run on the tensor cores (cuda_mma.cu). Of the others, those with rows of whole aligned vectors take the
// kernel in cuda_vectors.cuh, and the rest this one.
//
// The left features' gradient at x is the sum over d of gradient[d, x] * right[x - d]. With the pixels in
// reverse order, the right features' gradient has the same form. So one kernel computes both: even blocks
// take the left view, and odd blocks the mirrored right view. A block stages 16 disparities at a time in
// shared memory, together with the 144 pixels of the other view that they need.
//
//   block   one view, and 128 consecutive pixels, which may span rows, by up to 32 channels of one group
//   warp    those pixels, by 4 channels
//   lane    4 adjacent pixels by those 4 channels, in 16 accumulators
//
// Alignment: global memory is accessed one element at a time, with adjacent lanes on adjacent pixels, so the
// tensors need no more than their elements' alignment. Shared memory is accessed 16 bytes at a time.
#include <algorithm>

#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/correlation/cuda_mma.cuh"
#include "kernels/ops/correlation_backward/cuda_vectors.cuh"

namespace ks::correlation_backward {
namespace {

constexpr int kLanePixels = 4;
constexpr int kPixels = kWarp * kLanePixels;
constexpr int kWarpChannels = 4;
constexpr int kMaxWarps = 8;
constexpr int kDisparities = 16;
constexpr int kFeaturePitch = kDisparities + kPixels;

using Pixels = Vector<kLanePixels>;
static_assert(alignof(Pixels) == alignof(float4) && kDisparities % kLanePixels == 0 &&
                  kFeaturePitch % kLanePixels == 0,
              "rows and windows in shared memory must be 16-byte aligned");

// Accumulates one disparity. `windows` hold 8 adjacent pixels of the other view for each channel, of which
// the thread's 4 pixels match those from 4 - `shift` on. `columns` are the image columns of the thread's
// pixels.
__device__ __forceinline__ void addProducts(const Pixels gradient, const Pixels (&windows)[kWarpChannels][2],
                                            const int (&columns)[kLanePixels], int disparity, int shift,
                                            Pixels (&sums)[kWarpChannels]) {
#pragma unroll
  for (int i = 0; i < kLanePixels; ++i) {
    // Where x < d the feature belongs to the previous row. It is skipped, because multiplying by zero
    // would propagate an infinity or a NaN from there.
    if (columns[i] < disparity) continue;
    const int at = kLanePixels + i - shift;
#pragma unroll
    for (int c = 0; c < kWarpChannels; ++c)
      sums[c].data[i] =
          fmaf(gradient.data[i], windows[c][at / kLanePixels].data[at % kLanePixels], sums[c].data[i]);
  }
}

// The grid is groups by `tiles` of pixels by `channelTiles` by the two views, of which the last varies
// fastest.
// @tparam T The element type: float, Half or BFloat16.
template <class T>
__global__ void __launch_bounds__(kMaxWarps* kWarp)
    correlationBackwardTiledKernel(Args<T> args, int tiles, int channelTiles) {
  __shared__ Pixels gradients[kDisparities][kWarp];
  extern __shared__ float4 features[];  // [warps * kWarpChannels][kFeaturePitch] floats

  const bool mirrored = blockIdx.x % 2 != 0;
  const int warps = blockDim.x / kWarp;
  const int firstChannel = ((((blockIdx.x / 2) % channelTiles) * warps) + warpId()) * kWarpChannels;
  const int first = ((blockIdx.x / 2 / channelTiles) % tiles) * kPixels;
  const int group = blockIdx.x / 2 / channelTiles / tiles;
  const int area = args.area();
  const auto viewPixel = [&](int pixel) { return mirrored ? area - 1 - pixel : pixel; };
  const int planes = ((group * args.channels) + min(firstChannel, args.channels)) * area;
  const T* other = (mirrored ? args.left : args.right) + planes;
  float* staged = reinterpret_cast<float*>(features) + (warpId() * kWarpChannels * kFeaturePitch);

  // The image columns of the pixels that this lane stages, and of those that it accumulates. They are -1 past
  // the end of the plane.
  int stagedColumns[kLanePixels], columns[kLanePixels];
#pragma unroll
  for (int i = 0; i < kLanePixels; ++i) {
    const auto columnOf = [&](int pixel) { return pixel < area ? pixel % args.width : -1; };
    stagedColumns[i] = columnOf(first + (i * kWarp) + laneId());
    columns[i] = columnOf(first + (laneId() * kLanePixels) + i);
  }

  Pixels sums[kWarpChannels] = {};
  const int disparities = min(args.disparities, args.width);
  for (int firstDisparity = 0; firstDisparity < disparities; firstDisparity += kDisparities) {
    if (firstDisparity > 0) __syncthreads();
    for (int d = firstDisparity + warpId(); d < min(firstDisparity + kDisparities, disparities); d += warps) {
      const T* plane = args.gradient + (((group * args.disparities) + d) * area);
#pragma unroll
      for (int i = 0; i < kLanePixels; ++i) {
        const int pixel = first + (i * kWarp) + laneId();
        reinterpret_cast<float*>(gradients[d - firstDisparity])[pixel - first] =
            stagedColumns[i] >= d ? widen(plane[mirrored ? viewPixel(pixel - d) : pixel]) : 0;
      }
    }
#pragma unroll
    for (int c = 0; c < kWarpChannels; ++c) {
#pragma unroll
      for (int pass = 0; pass < divideUp(kFeaturePitch, kWarp); ++pass) {
        const int i = (pass * kWarp) + laneId();
        const int pixel = first - firstDisparity - kDisparities + i;
        const bool inside = firstChannel + c < args.channels && pixel >= 0 && pixel < area;
        if (i < kFeaturePitch)
          staged[(c * kFeaturePitch) + i] = inside ? widen(other[(c * area) + viewPixel(pixel)]) : 0;
      }
    }
    __syncthreads();

#pragma unroll
    for (int step = 0; step < kDisparities; step += kLanePixels) {
      Pixels windows[kWarpChannels][2];
#pragma unroll
      for (int c = 0; c < kWarpChannels; ++c) {
        const float* window = staged + (c * kFeaturePitch) + kDisparities + (laneId() * kLanePixels) - step;
        windows[c][0] = loadWidened<kLanePixels>(window - kLanePixels);
        windows[c][1] = loadWidened<kLanePixels>(window);
      }
#pragma unroll
      for (int j = 0; j < kLanePixels; ++j) {
        if (firstDisparity + step + j >= disparities) break;
        addProducts(gradients[step + j][laneId()], windows, columns, firstDisparity + step + j, j, sums);
      }
    }
  }

  // The results pass through the warp's own rows of shared memory, so that the global stores are coalesced.
  __syncwarp();
#pragma unroll
  for (int c = 0; c < kWarpChannels; ++c)
    storeNarrowed(staged + (c * kFeaturePitch) + (laneId() * kLanePixels), sums[c]);
  __syncwarp();
  T* output = (mirrored ? args.rightGradient : args.leftGradient) + planes;
  for (int c = 0; c < min(kWarpChannels, args.channels - firstChannel); ++c) {
    for (int i = laneId(); i < min(kPixels, area - first); i += kWarp)
      output[(c * area) + viewPixel(first + i)] = narrow<T>(args.scale() * staged[(c * kFeaturePitch) + i]);
  }
}

template <class T>
KsStatus run(const Args<T>& args, cudaStream_t stream) {
  const int allWarps = divideUp(args.channels, kWarpChannels);
  const int channelTiles = divideUp(allWarps, kMaxWarps);
  const int warps = divideUp(allWarps, channelTiles);
  const int tiles = divideUp(args.area(), kPixels);
  const std::size_t sharedBytes = sizeof(float) * warps * kWarpChannels * kFeaturePitch;
  correlationBackwardTiledKernel<<<2U * args.groups * tiles * channelTiles, warps * kWarp, sharedBytes,
                                   stream>>>(args, tiles, channelTiles);
  return launchStatus();
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) {
    const bool hasVectors = canVectorise<vectors::kQuad>(args.width, args.gradient, args.left, args.right,
                                                         args.leftGradient, args.rightGradient);
    // With so few channels, half of each product on the tensor cores would be padding.
    if (!hasVectors || args.channels > vectors::kChannels) {
      bool launched = false;
      KS_TRY(tryTensorCores<false>(*call, &launched));
      if (launched) return kOk;
    }
    return hasVectors ? vectors::run(args, streamOf(*call)) : run(args, streamOf(*call));
  });
}

KsStatus launchNormalized(const KsCall* call) {
  bool launched = false;
  KS_TRY(tryTensorCores<true>(*call, &launched));
  return launched ? kOk : normalized_correlation_backward::kCudaBasicKernel.launch(call);
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::correlation_backward

const KsKernel ks::normalized_correlation_backward::kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA,
                                                                correlation_backward::normsWorkspaceSize,
                                                                correlation_backward::launchNormalized};
