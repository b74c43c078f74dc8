// A block takes one channel of 32 consecutive pixels, and works in two steps with one barrier between them.
//
// | Step | Consecutive threads take | Each thread |
// |---|---|---|
// | windows | consecutive pixels; a warp takes 5 cells of one level | leaves their gradients in shared memory
// | | rows | consecutive vectors of a pixel's row | adds the cells over its vector, one from each level |
//
// Each element of the output is written once, zeros included, so there is no memset and there are no atomics.
#include "kernels/common/dense/packed_vector.cuh"
#include "kernels/ops/corr_lookup/window_tile.cuh"

namespace ks::corr_lookup_backward {
namespace {

using corr_lookup::WindowTile;

constexpr int kThreads = 256;
// At the usual radius of 4, that gives each warp half of one of the four windows.
constexpr int kCellsPerThread = 5;
// For each of a tile's pixels, the cell of level 0 that holds its coordinate.
using Centres = int[kWarp];
constexpr std::size_t kMaxSharedBytes = (48 * 1024) - sizeof(Centres);

// Stores the gradient that each value gets from the cells of a window, from `firstSlot` on.
template <class T>
__device__ __forceinline__ void stageCells(const Args<T>& args, const WindowTile& tile, int pixel, int level,
                                           int firstSlot, float coordinate) {
  const T* samples =
      args.gradient + (args.samplesAt(tile.firstPixel + pixel, tile.channel) + (level * args.levelStride()));
  PackedVector<1, T> gradients[kCellsPerThread + 1];
#pragma unroll
  for (int i = 0; i <= kCellsPerThread; ++i) {
    const int k = firstSlot + i - 1;
    gradients[i].loadIf(k >= 0 && k < args.taps, samples + (k * args.area));
  }
  const Window window = args.windowOf(coordinate, level);
#pragma unroll
  for (int i = 0; i < kCellsPerThread; ++i) {
    const float sum = window.blend(gradients[i + 1].values().data[0], gradients[i].values().data[0]);
    if (tile.hasSlot(firstSlot + i))
      tile.at(level, firstSlot + i, pixel) =
          args.hasCell(level, window.first + firstSlot + i) ? sum * args.cellWeight(level) : 0;
  }
}

// The gradient of the values [d, d + 2^FineLevels) of a pixel's row.
// @tparam FineLevels The number of levels whose cells are shorter than the vector. At any other level, one
//     cell covers all of it.
// @tparam T The element type: float, Half or BFloat16.
template <int FineLevels, class T>
__device__ __forceinline__ Vector<1 << FineLevels> sumOverLevels(const Args<T>& args, const WindowTile& tile,
                                                                 int pixel, int centre, int d) {
  constexpr int kWidth = 1 << FineLevels;
  const auto slotOf = [&](int level, int cell) { return cell - (centre >> level) + (args.taps / 2); };
  const auto cellGradient = [&](int level, int cell) {
    const int slot = slotOf(level, cell);
    return tile.hasSlot(slot) ? tile.at(level, slot, pixel) : 0.0F;
  };
  Vector<kWidth> sums{};
  // Most of a long row lies outside the coarsest window, and so outside all of them.
  const int top = args.levels - 1;
  if (slotOf(top, (d + kWidth - 1) >> top) < 0 || slotOf(top, d >> top) > args.taps) return sums;
  float coarse = 0;
  for (int level = top; level >= FineLevels; --level) coarse += cellGradient(level, d >> level);
#pragma unroll
  for (int i = 0; i < kWidth; ++i) sums.data[i] = coarse;
#pragma unroll
  for (int level = FineLevels - 1; level >= 0; --level) {
    if (level > top) continue;
#pragma unroll
    for (int i = 0; i < kWidth; ++i) sums.data[i] += cellGradient(level, (d >> level) + (i >> level));
  }
  return sums;
}

template <int FineLevels, class T>
__global__ void __launch_bounds__(kThreads) corrLookupBackward(const Args<T> args) {
  constexpr int kWidth = 1 << FineLevels;
  extern __shared__ float4 smem[];
  __shared__ Centres centres;
  const WindowTile tile(args, smem);
  if (const int pixel = laneId(); pixel < tile.pixels) {
    const float coordinate = args.coordinates[tile.firstPixel + pixel];
    const int parts = divideUp(tile.windowCells, kCellsPerThread);
    for (int task = warpId(); task < args.levels * parts; task += kThreads / kWarp)
      stageCells(args, tile, pixel, task / parts, (task % parts) * kCellsPerThread, coordinate);
    if (warpId() == 0) centres[pixel] = args.windowOf(coordinate, 0).first + (args.taps / 2);
  }
  __syncthreads();

  // The threads stride through the tile's rows as through one array, without a division for each step.
  const unsigned vectors = args.disparities / kWidth;
  const int pixelStep = kThreads / vectors;
  const int step = (kThreads % vectors) * kWidth;
  int d = (threadIdx.x % vectors) * kWidth;
  for (int pixel = threadIdx.x / vectors; pixel < tile.pixels;) {
    storeNarrowed(args.volumeGradient + (args.rowAt(tile.firstPixel + pixel, tile.channel) + d),
                  sumOverLevels<FineLevels>(args, tile, pixel, centres[pixel], d));
    d += step;
    pixel += pixelStep + (d >= args.disparities ? 1 : 0);
    if (d >= args.disparities) d -= args.disparities;
  }
}

template <class T>
KsStatus run(const Args<T>& args, const KsCall& call) {
  const std::size_t bytes = WindowTile::sharedBytes(args);
  if (bytes > kMaxSharedBytes) return kCudaBasicKernel.launch(&call);
  auto kernel = corrLookupBackward<0, T>;
  if (canVectorise<4>(args.disparities, args.volumeGradient)) kernel = corrLookupBackward<2, T>;
  if constexpr (!kIsFloat<T>) {
    if (canVectorise<8>(args.disparities, args.volumeGradient)) kernel = corrLookupBackward<3, T>;
  }
  kernel<<<WindowTile::blocks(args), kThreads, bytes, streamOf(call)>>>(args);
  return launchStatus();
}

KsStatus launch(const KsCall* call) {
  return withCheckedArgs(*call, [&](const auto& args) { return run(args, *call); });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::corr_lookup_backward
