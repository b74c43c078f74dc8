// A block takes one channel of 32 consecutive pixels, and works in two steps with one barrier between them.
//
// | Step | Consecutive threads take | Each thread |
// |---|---|---|
// | windows | consecutive pixels; a warp takes one cell | leaves the cell's gradient in shared memory |
// | rows | consecutive vectors of a pixel's row | adds the cells over its vector, one from each level |
//
// Each element of the output is written once, zeros included, so there is no memset and there are no atomics.
#include "kernels/ops/corr_lookup/window_tile.cuh"

namespace ks::corr_lookup_backward {
namespace {

using corr_lookup::WindowTile;

constexpr int kThreads = 256;
constexpr std::size_t kMaxSharedBytes = 48 * 1024;

// The gradient of the values [d, d + 2^FineLevels) of a pixel's row.
// @tparam FineLevels The number of levels whose cells are shorter than the vector. At any other level, one
//     cell covers all of it.
// @tparam T The element type: float, Half or BFloat16.
template <int FineLevels, class T>
__device__ __forceinline__ Vector<1 << FineLevels> sumOverLevels(const Args<T>& args, const WindowTile& tile,
                                                                 int pixel, int d) {
  constexpr int kWidth = 1 << FineLevels;
  const float coordinate = args.coordinates[tile.firstPixel + pixel];
  const auto slotOf = [&](int level, int cell) { return cell - args.windowOf(coordinate, level).first; };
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
  const WindowTile tile(args, smem);
  if (const int pixel = laneId(); pixel < tile.pixels) {
    const float coordinate = args.coordinates[tile.firstPixel + pixel];
    const int first = args.samplesAt(tile.firstPixel + pixel, tile.channel);
    for (int cell = warpId(); cell < args.levels * tile.windowCells; cell += kThreads / kWarp) {
      const int level = cell / tile.windowCells;
      const int slot = cell % tile.windowCells;
      tile.at(level, slot, pixel) = args.valueGradient(first, level, args.windowOf(coordinate, level), slot);
    }
  }
  __syncthreads();

  const int vectors = args.disparities / kWidth;
  for (int index = threadIdx.x; index < tile.pixels * vectors; index += kThreads) {
    const int pixel = index / vectors;
    const int d = (index % vectors) * kWidth;
    storeNarrowed(args.volumeGradient + args.rowAt(tile.firstPixel + pixel, tile.channel) + d,
                  sumOverLevels<FineLevels>(args, tile, pixel, d));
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
