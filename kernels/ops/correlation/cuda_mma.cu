// Correlation of 16-bit features on the tensor cores of sm_80 and later.
//
// The volume is a band of the matrix product of the left pixels' features with the right pixels'. Each warp
// multiplies 16 left pixels by all of the right pixels that they can match, and keeps the diagonals that are
// valid disparities. As in cuda.cu, a tile's pixels may span rows.
//
//   block   64 consecutive pixels of one group, by Disparities disparities
//   warp    16 of those pixels, by Disparities + 16 right pixels, as m16n8k16 tiles with float32 sums
//   lane    in each tile, left pixels lane / 4 and (lane / 4) + 8, by the right pixel pair lane % 4
//
// Alignment: cp.async, ldmatrix and the stores all move 8 pixels as 16 aligned bytes. tryTensorCores checks
// that for the tensors, and Tiling asserts it for shared memory.
#include "kernels/ops/correlation/cuda_mma.cuh"

#include <algorithm>

#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/correlation/norms.cuh"

namespace ks::correlation {
namespace {

constexpr int kVector = 8;
constexpr int kTile = 16;
// With fewer channels in a group, most of each product is padding, and the kernel in cuda.cu is faster.
constexpr int kMinChannels = 16;
constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kWarp;
constexpr int kPixels = kWarps * kTile;
// The channels stream through a ring of this many stages in shared memory, with 16 channels in each.
constexpr int kStages = 3;

// The layout of shared memory.
// @tparam Disparities The number of disparities that a block computes, which is a multiple of 16.
template <int Disparities, bool Normalized>
struct Tiling {
  static constexpr bool kNormalized = Normalized;
  static constexpr int kDisparities = Disparities;
  // A channel's row holds the left pixels and then the right ones. It is padded to an odd number of vectors,
  // so that the 8 rows of an ldmatrix have no bank conflicts.
  static constexpr int kRowVectors = ((2 * kPixels) + Disparities) / kVector;
  static constexpr int kPitch = (kRowVectors + 1) * kVector;
  static constexpr int kOutputPitch = kPixels + kVector;
  static constexpr int kSharedElements = std::max(kStages * kTile * kPitch, kOutputPitch* Disparities);
  static_assert(Disparities % kTile == 0 && kRowVectors % 2 == 0);
  static_assert((kSharedElements * 2) + (kNormalized ? kPitch * sizeof(float) : 0) <= 48 * 1024);
  static_assert(kPitch % kVector == 0 && kOutputPitch % kVector == 0, "every row must be 16-byte aligned");
};

#if __CUDA_ARCH__ >= 800

// Loads four 8x8 matrices and transposes them, because shared memory has a row for each channel, while an MMA
// fragment needs consecutive channels in one register.
__device__ uint4 loadTransposed(const void* row) {
  uint4 parts;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(parts.x), "=r"(parts.y), "=r"(parts.z), "=r"(parts.w)
               : "r"(sharedAddress(row))
               : "memory");
  return parts;
}

struct Origin {
  int group, pixel, disparity;
};

// Copies a stage from global memory. Each thread copies the same 8 pixels of every kRows-th channel.
template <class Shape, class T>
class Loader {
 public:
  __device__ Loader(const Args<T>& args, Origin origin) : area_(args.area()), channels_(args.channels) {
    const int column = (threadIdx.x % kLanes) * kVector;
    const bool isLeft = column < kPixels;
    const int pixel = origin.pixel + column - (isLeft ? 0 : kPixels + origin.disparity + Shape::kDisparities);
    // Right pixels before the tile's first image row are needed only where x < d, so they are not loaded.
    exists_ = pixel + kVector > origin.pixel - (origin.pixel % args.width) && pixel < area_;
    from_ = (isLeft ? args.left : args.right) + (origin.group * channels_ * area_) + (exists_ ? pixel : 0);
  }

  __device__ void fetch(T* stage, int firstChannel) const {
    if (threadIdx.x >= kRows * kLanes) return;
#pragma unroll
    for (int step = 0; step < (kTile + kRows - 1) / kRows; ++step) {
      const int row = (step * kRows) + (threadIdx.x / kLanes);
      const bool exists = exists_ && firstChannel + row < channels_;
      if (row < kTile)
        copyVectorAsync(stage + (row * Shape::kPitch) + ((threadIdx.x % kLanes) * kVector),
                        from_ + (exists ? (firstChannel + row) * area_ : 0), exists);
    }
  }

 private:
  static constexpr int kLanes = Shape::kRowVectors;
  static constexpr int kRows = kThreads / kLanes;

  const T* from_;
  int area_, channels_;
  bool exists_;
};

template <class Shape>
constexpr int kRightTiles = (Shape::kDisparities / kTile) + 1;

template <class Shape>
using Sums = float[2 * kRightTiles<Shape>][4];

template <class Shape, class T>
__device__ void addProducts(const T* stage, Sums<Shape>& sums) {
  const int lane = laneId();
  const T* left =
      stage + (((lane % 8) + ((lane / 16) * 8)) * Shape::kPitch) + (warpId() * kTile) + (lane & 8);
  const T* right = stage + ((lane % 16) * Shape::kPitch) + kPixels + (warpId() * kTile) + ((lane / 16) * 8);
  const uint4 leftFragment = loadTransposed(left);
#pragma unroll
  for (int tile = 0; tile < kRightTiles<Shape>; ++tile) {
    const uint4 rightFragment = loadTransposed(right + (tile * kTile));
    tensor_cores::multiplyAdd<T>(sums[2 * tile], leftFragment, {rightFragment.x, rightFragment.y});
    tensor_cores::multiplyAdd<T>(sums[(2 * tile) + 1], leftFragment, {rightFragment.z, rightFragment.w});
  }
}

// Divides each sum by the norms of its two pixels. `inverseNorms` has one for each column of a stage.
template <class Shape>
__device__ void normalize(const float* inverseNorms, Sums<Shape>& sums) {
  const float* left = inverseNorms + (warpId() * kTile) + (laneId() / 4);
  const float* right = inverseNorms + kPixels + (warpId() * kTile) + (2 * (laneId() % 4));
#pragma unroll
  for (int tile = 0; tile < 2 * kRightTiles<Shape>; ++tile) {
    const Vector<2> pair = loadWidened<2>(right + (tile * 8));
#pragma unroll
    for (int i = 0; i < 4; ++i) sums[tile][i] = sums[tile][i] * left[8 * (i / 2)] * pair.data[i % 2];
  }
}

// Rearranges the diagonals into rows in shared memory, so that the stores to the volume are coalesced.
template <class Shape, class T>
__device__ void storeBand(const Args<T>& args, Origin origin, const Sums<Shape>& sums, T* band) {
  const float scale = Shape::kNormalized ? 1 : args.scale();
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const int row = (laneId() / 4) + (8 * half);
    const int pixel = (warpId() * kTile) + row;
    const int maxDisparity = ((origin.pixel + pixel) % args.width) - origin.disparity;
#pragma unroll
    for (int i = 0; i < 4 * kRightTiles<Shape>; ++i) {
      const int d = Shape::kDisparities + row - (((i / 2) * 8) + (2 * (laneId() % 4)) + (i % 2));
      const bool isInner = i >= 4 && i < 4 * (kRightTiles<Shape> - 1);
      if (isInner || (d >= 0 && d < Shape::kDisparities))
        band[(d * Shape::kOutputPitch) + pixel] =
            narrow<T>(d <= maxDisparity ? scale * sums[i / 2][(2 * half) + (i % 2)] : 0.0F);
    }
  }
  __syncthreads();
  constexpr int kLanes = kPixels / kVector;
  const int column = (threadIdx.x % kLanes) * kVector;
  if (origin.pixel + column >= args.area()) return;
  T* volume = args.volume + (((origin.group * args.disparities) + origin.disparity) * args.area()) +
              origin.pixel + column;
#pragma unroll
  for (int first = 0; first < Shape::kDisparities; first += kThreads / kLanes) {
    const int d = first + (threadIdx.x / kLanes);
    if (origin.disparity + d < args.disparities)
      *reinterpret_cast<uint4*>(volume + (d * args.area())) =
          *reinterpret_cast<const uint4*>(band + (d * Shape::kOutputPitch) + column);
  }
}

#endif

// The grid is groups by `tiles` of pixels by `disparityTiles`, of which the last varies fastest.
// @tparam Shape A Tiling.
// @tparam T The element type: Half or BFloat16.
template <class Shape, class T>
__global__ void __launch_bounds__(kThreads, 4)
    correlationForwardMmaKernel(Args<T> args, int tiles, int disparityTiles) {
#if __CUDA_ARCH__ >= 800
  static_assert(kVector * sizeof(T) == 16);
  __shared__ __align__(16) T smem[Shape::kSharedElements];
  __shared__ __align__(16) float norms[Shape::kNormalized ? Shape::kPitch : 1];
  const int block = blockIdx.x;
  const Origin origin{block / disparityTiles / tiles, ((block / disparityTiles) % tiles) * kPixels,
                      (block % disparityTiles) * Shape::kDisparities};
  const Loader<Shape, T> loader(args, origin);
  const int chunks = divideUp(args.channels, kTile);
  const auto stageOf = [&](int chunk) { return smem + ((chunk % kStages) * kTile * Shape::kPitch); };
  const auto fetch = [&](int chunk) {
    if (chunk < chunks) loader.fetch(stageOf(chunk), chunk * kTile);
    asm volatile("cp.async.commit_group;");
  };

  for (int chunk = 0; chunk < kStages - 1; ++chunk) fetch(chunk);
  Sums<Shape> sums = {};
#pragma unroll 1
  for (int chunk = 0; chunk < chunks; ++chunk) {
    asm volatile("cp.async.wait_group %0;" ::"n"(kStages - 2) : "memory");
    __syncthreads();  // This chunk has arrived, and the previous chunk's stage is free to refill.
    fetch(chunk + kStages - 1);
    addProducts<Shape>(stageOf(chunk), sums);
    if constexpr (Shape::kNormalized) {
      addSquares<2, kTile>(stageOf(chunk), Shape::kRowVectors * kVector, Shape::kPitch, chunk == 0,
                           chunk == chunks - 1, norms);
    }
  }
  __syncthreads();
  if constexpr (Shape::kNormalized) normalize<Shape>(norms, sums);
  storeBand<Shape>(args, origin, sums, smem);
#endif
}

template <class Shape, class T>
KsStatus launchIfCompiled(const Args<T>& args, cudaStream_t stream, bool* launched) {
  KS_TRY(tensor_cores::canRun(correlationForwardMmaKernel<Shape, T>, launched));
  if (!*launched) return kOk;
  const int tiles = divideUp(args.area(), kPixels);
  const int disparityTiles = divideUp(args.disparities, Shape::kDisparities);
  correlationForwardMmaKernel<Shape, T>
      <<<args.groups * tiles * disparityTiles, kThreads, 0, stream>>>(args, tiles, disparityTiles);
  return launchStatus();
}

// Launches the tiling that loads the fewest pixels for this number of disparities.
// @tparam Candidates The values of Tiling's Disparities to choose from.
template <bool Normalized, int... Candidates, class T>
KsStatus launchBestTiling(const Args<T>& args, cudaStream_t stream, bool* launched) {
  const int best = std::min({Candidates...}, [&](int a, int b) {
    return divideUp(args.disparities, a) * (a + kPixels) < divideUp(args.disparities, b) * (b + kPixels);
  });
  KsStatus result = kOk;
  ((result = best == Candidates ? launchIfCompiled<Tiling<Candidates, Normalized>>(args, stream, launched)
                                : result),
   ...);
  return result;
}

}  // namespace

template <bool Normalized, class T>
KsStatus tryTensorCores(const Args<T>& args, cudaStream_t stream, bool* launched) {
  *launched = false;
  if (args.channels < kMinChannels || !canVectorise<kVector>(args.area(), args.left, args.right, args.volume))
    return kOk;
  if constexpr (Normalized) {
    return launchBestTiling<true, 48, 64, 128>(args, stream, launched);
  } else {
    return launchBestTiling<false, 32, 48, 64, 96, 128, 192>(args, stream, launched);
  }
}

template KsStatus tryTensorCores<false>(const Args<Half>&, cudaStream_t, bool*);
template KsStatus tryTensorCores<false>(const Args<BFloat16>&, cudaStream_t, bool*);
template KsStatus tryTensorCores<true>(const Args<Half>&, cudaStream_t, bool*);
template KsStatus tryTensorCores<true>(const Args<BFloat16>&, cudaStream_t, bool*);

}  // namespace ks::correlation
