// The tuned correlation on CUDA cores, which is tiled like a matrix product. Most 16-bit problems run on the
// tensor cores instead (cuda_mma.cu).
//
// Channels stream through a ring of 4 stages in shared memory, 8 channels to a stage, by asynchronous copies.
// For each channel a thread reads 4 left pixels and 20 right pixels, and makes 64 multiply-adds from them.
//
//   block   128 consecutive pixels of one group, by up to 64 disparities
//   warp    those pixels, by 16 disparities
//   lane    4 adjacent pixels by those 16 disparities, in 64 accumulators
//
// Pixels are numbered through the whole image, so a tile may span rows and no width leaves tiles half empty.
// A right pixel then comes from the previous row only where x < d, and those results are replaced by zero.
//
// The normalised correlation sums the squares of each stage's columns too, and divides by the norms at the
// end.
//
// Alignment: `run` chooses Width = 4 only if every plane of the three tensors is aligned for it. Shared
// memory is always read 4 pixels at a time, so all offsets into it are multiples of 4.
#include <cuda_pipeline_primitives.h>

#include <algorithm>

#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/correlation/cuda_mma.cuh"
#include "kernels/ops/correlation/norms.cuh"

namespace ks::correlation {
namespace {

constexpr int kLanePixels = 4;
constexpr int kPixels = kWarp * kLanePixels;
constexpr int kWarpDisparities = 16;
constexpr int kMaxWarps = 4;
constexpr int kStageChannels = 8;
// Four stages of the widest tile take 40 KB.
constexpr int kStages = 4;
static_assert(kWarpDisparities % kLanePixels == 0,
              "rows and windows in shared memory must be vector-aligned");
constexpr int kMaxPitch = (2 * kPixels) + (kMaxWarps * kWarpDisparities);
static_assert(sizeof(float) * ((kStages * kStageChannels) + 1) * kMaxPitch <= 48 * 1024);

// The length of one channel's row in a stage. It holds the left pixels and then the right pixels, which start
// `blockDisparities` pixels earlier.
__host__ __device__ int pitchFor(int blockDisparities) { return (2 * kPixels) + blockDisparities; }

// The part of the features that a block reads.
template <class T>
struct Tile {
  const T* left;  // the group's first channel
  const T* right;
  int area, channels;
  int first;       // the first left pixel
  int firstRight;  // the first right pixel, which may be negative
  int pitch;

  // Starts the copies into one stage. Pixels outside the plane, and channels past the last, are zero-filled.
  // A single 16-bit element is copied synchronously, because cp.async moves at least 4 bytes.
  template <int Width>
  __device__ void fill(T* stage, int firstChannel) const {
    for (int column = threadIdx.x * Width; column < pitch; column += blockDim.x * Width) {
      const int pixel = column < kPixels ? first + column : firstRight + column - kPixels;
      const bool inside = pixel >= 0 && pixel < area;
      const T* from = (column < kPixels ? left : right) + (firstChannel * area) + (inside ? pixel : 0);
#pragma unroll
      for (int c = 0; c < kStageChannels; ++c) {
        auto* to = reinterpret_cast<Vector<Width, T>*>(stage + (c * pitch) + column);
        if (!inside || firstChannel + c >= channels) {
          *to = {};
        } else if constexpr (sizeof *to >= 4) {
          __pipeline_memcpy_async(to, from + (c * area), sizeof *to);
        } else {
          to->data[0] = from[c * area];
        }
      }
    }
  }
};

using Sums = Vector<kLanePixels>[kWarpDisparities];

// Updates each sum to combine(its left pixel, its right pixel, the sum), from one row of a stage. `right`
// points 16 pixels before the match of the thread's first pixel at the warp's first disparity.
template <class T, class Combine>
__device__ __forceinline__ void update(const T* left, const T* right, Sums& sums, Combine combine) {
  constexpr int kVectors = (kWarpDisparities / kLanePixels) + 1;
  const Vector<kLanePixels> leftPixels = loadWidened<kLanePixels>(left);
  Vector<kLanePixels> window[kVectors];
#pragma unroll
  for (int v = 0; v < kVectors; ++v) window[v] = loadWidened<kLanePixels>(right + (v * kLanePixels));
#pragma unroll
  for (int d = 0; d < kWarpDisparities; ++d) {
#pragma unroll
    for (int i = 0; i < kLanePixels; ++i) {
      const int at = kWarpDisparities + i - d;
      sums[d].data[i] =
          combine(leftPixels.data[i], window[at / kLanePixels].data[at % kLanePixels], sums[d].data[i]);
    }
  }
}

template <int Width, class T>
__device__ __forceinline__ void store(const Args<T>& args, int group, int pixel, int firstDisparity,
                                      float scale, const Sums& sums) {
  if (pixel >= args.area()) return;
  int columns[kLanePixels];
  columns[0] = pixel % args.width;
#pragma unroll
  for (int i = 1; i < kLanePixels; ++i)
    columns[i] = columns[i - 1] + 1 == args.width ? 0 : columns[i - 1] + 1;
#pragma unroll
  for (int d = 0; d < kWarpDisparities; ++d) {
    if (firstDisparity + d >= args.disparities) break;
    T* volume = args.volume + (((group * args.disparities) + firstDisparity + d) * args.area()) + pixel;
    Vector<kLanePixels> means;
#pragma unroll
    for (int i = 0; i < kLanePixels; ++i) {
      means.data[i] = columns[i] >= firstDisparity + d ? scale * sums[d].data[i] : 0;
      if (Width == 1 && pixel + i < args.area()) volume[i] = narrow<T>(means.data[i]);
    }
    if (Width > 1) storeNarrowed(volume, means);
  }
}

// The grid is groups by `tiles` of pixels by `disparityTiles`, of which the last varies fastest.
// @tparam Width The number of elements in one vector access: 4 if the tensors are aligned for it, or else 1.
// @tparam T The element type: float, Half or BFloat16.
template <bool Normalized, int Width, class T>
__global__ void __launch_bounds__(kMaxWarps* kWarp)
    correlationForwardTiledKernel(Args<T> args, int tiles, int disparityTiles) {
  extern __shared__ float4 smem[];
  __shared__ __align__(16) float norms[Normalized ? kMaxPitch : 1];
  const int blockDisparities = (blockDim.x / kWarp) * kWarpDisparities;
  const int firstDisparity = (blockIdx.x % disparityTiles) * blockDisparities;
  const int first = ((blockIdx.x / disparityTiles) % tiles) * kPixels;
  const int group = blockIdx.x / disparityTiles / tiles;
  const int offset = group * args.channels * args.area();
  const Tile<T> tile{args.left + offset,
                     args.right + offset,
                     args.area(),
                     args.channels,
                     first,
                     first - firstDisparity - blockDisparities,
                     pitchFor(blockDisparities)};
  const int chunks = divideUp(args.channels, kStageChannels);
  const auto stageOf = [&](int chunk) {
    return reinterpret_cast<T*>(smem) + ((chunk % kStages) * kStageChannels * tile.pitch);
  };
  const auto fetch = [&](int chunk) {
    if (chunk < chunks) tile.template fill<Width>(stageOf(chunk), chunk * kStageChannels);
    __pipeline_commit();
  };

#pragma unroll 1
  for (int chunk = 0; chunk < kStages - 1; ++chunk) fetch(chunk);
  const int rightOffset = kPixels + blockDisparities - ((warpId() + 1) * kWarpDisparities);
  Sums sums = {};
#pragma unroll 1
  for (int chunk = 0; chunk < chunks; ++chunk) {
    __pipeline_wait_prior(kStages - 2);
    __syncthreads();  // This chunk has arrived, and the previous chunk's stage is free to refill.
    fetch(chunk + kStages - 1);
    const T* left = stageOf(chunk) + (laneId() * kLanePixels);
#pragma unroll 4
    for (int c = 0; c < kStageChannels; ++c)
      update(left + (c * tile.pitch), left + (c * tile.pitch) + rightOffset, sums,
             [](float a, float b, float sum) { return fmaf(a, b, sum); });
    if constexpr (Normalized) {
      addSquares<kLanePixels, kStageChannels>(stageOf(chunk), tile.pitch, tile.pitch, chunk == 0,
                                              chunk == chunks - 1, norms);
    }
  }
  if constexpr (Normalized) {
    __syncthreads();
    const float* left = norms + (laneId() * kLanePixels);
    update(left, left + rightOffset, sums, [](float a, float b, float sum) { return sum * a * b; });
  }
  store<Width>(args, group, first + (laneId() * kLanePixels), firstDisparity + (warpId() * kWarpDisparities),
               Normalized ? 1 : args.scale(), sums);
}

template <bool Normalized, class T>
KsStatus run(const Args<T>& args, cudaStream_t stream) {
  if constexpr (!kIsFloat<T>) {
    bool launched = false;
    KS_TRY(tryTensorCores<Normalized>(args, stream, &launched));
    if (launched) return kOk;
  }
  const int allWarps = divideUp(args.disparities, kWarpDisparities);
  const int disparityTiles = divideUp(allWarps, kMaxWarps);
  const int warps = divideUp(allWarps, disparityTiles);
  const int tiles = divideUp(args.area(), kPixels);
  const int stages = std::min(kStages, divideUp(args.channels, kStageChannels));
  const std::size_t sharedBytes = sizeof(T) * stages * kStageChannels * pitchFor(warps * kWarpDisparities);
  const auto kernel = canVectorise<kLanePixels>(args.area(), args.left, args.right, args.volume)
                          ? correlationForwardTiledKernel<Normalized, kLanePixels, T>
                          : correlationForwardTiledKernel<Normalized, 1, T>;
  kernel<<<args.groups * tiles * disparityTiles, warps * kWarp, sharedBytes, stream>>>(args, tiles,
                                                                                       disparityTiles);
  return launchStatus();
}

template <bool Normalized>
KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) { return run<Normalized>(args, streamOf(*call)); });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch<false>};

}  // namespace ks::correlation

const KsKernel ks::normalized_correlation::kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr,
                                                       correlation::launch<true>};
