// A block takes one channel of 32 consecutive pixels, and works in two steps with one barrier between them.
//
// | Step   | Threads                                        | Each thread                                |
// |--------|------------------------------------------------|--------------------------------------------|
// | pool   | x: cell of the coarsest window; y: two pixels  | loads its cells, pools them in registers   |
// | sample | lane: pixel; warp: two consecutive samples     | blends two cells for each, at every level  |
//
// So both the loads and the stores are coalesced, and each value of the volume is read at most once. Since
// the windows are nested, the first step meets every cell of every finer window exactly once, and leaves it
// in shared memory. The block's size follows the radius, so neither step has a loop of variable length.
#include "kernels/common/dense/packed_vector.cuh"
#include "kernels/ops/corr_lookup/window_tile.cuh"

namespace ks::corr_lookup {
namespace {

// With two pixels for each thread, a block has 160 threads at the usual radius of 4. The 936 blocks of a
// KITTI frame are then resident together on an H100.
constexpr int kPixelsPerThread = 2;
constexpr int kBlockHeight = kWarp / kPixelsPerThread;
// Two blocks of this size for each SM allow 48 registers. That is enough to overlap both pixels' loads, and
// few enough for that occupancy.
constexpr int kMaxThreads = 640;
// A coarsest cell of more levels has too many values for registers.
constexpr int kMaxTunedLevels = 4;
static_assert(sizeof(float) * kMaxTunedLevels * (kMaxThreads / kBlockHeight) * WindowTile::kPitch <=
              48 * 1024);

// This thread's cell of a pixel's coarsest window, as it is in memory.
// @tparam Levels The number of levels.
// @tparam Width The elements in a load, which divides both the row's length and the cell's.
// @tparam T The element type: float, Half or BFloat16.
template <int Levels, int Width, class T>
struct CoarsestCell {
  static constexpr int kTop = Levels - 1;
  static constexpr int kValues = 1 << kTop;

  const T* row;
  float coordinate;
  int start;  // the index of its first value in the row
  PackedVector<Width, T> stored[kValues / Width];

  // In the last tile, the pixels past the end repeat the last one.
  __device__ __forceinline__ void locate(const Args<T>& args, const WindowTile& tile, int pixel) {
    const int source = tile.firstPixel + min(pixel, tile.pixels - 1);
    row = args.volume + args.rowAt(source, tile.channel);
    coordinate = args.coordinates[source];
    start = (args.windowOf(coordinate, kTop).first + static_cast<int>(threadIdx.x)) * kValues;
  }

  __device__ __forceinline__ void load(const Args<T>& args) {
#pragma unroll
    for (int i = 0; i < kValues / Width; ++i) {
      const int at = start + (i * Width);
      stored[i].loadIf(args.hasCell(0, at), row + at);
    }
  }

  // Stores those of its cells, at every level, that are in that level's window.
  __device__ __forceinline__ void pool(const Args<T>& args, const WindowTile& tile, int pixel) const {
    float means[kValues];
#pragma unroll
    for (int i = 0; i < kValues; ++i) means[i] = stored[i / Width].values().data[i % Width];
#pragma unroll
    for (int level = 0; level < Levels; ++level) {
      const int firstCell = start >> level;
      const int firstSlot = firstCell - args.windowOf(coordinate, level).first;
#pragma unroll
      for (int i = 0; i < kValues; ++i) {
        if (i >= kValues >> level) continue;
        // Values outside the row were loaded as zeros. That leaves a cell that the row's end only partly
        // fills.
        if (level > 0)
          means[i] =
              firstCell + i < args.disparities >> level ? 0.5F * (means[2 * i] + means[(2 * i) + 1]) : 0;
        if (tile.hasSlot(firstSlot + i)) tile.at(level, firstSlot + i, pixel) = means[i];
      }
    }
  }
};

template <int Levels, int Width, class T>
__global__ void __launch_bounds__(kMaxThreads, clampBlocksPerSm(2, kMaxThreads))
    corrLookupForward(const Args<T> args) {
  extern __shared__ float4 smem[];
  const WindowTile tile(args, smem);
  CoarsestCell<Levels, Width, T> cells[kPixelsPerThread];
#pragma unroll
  for (int i = 0; i < kPixelsPerThread; ++i) cells[i].locate(args, tile, threadIdx.y + (i * kBlockHeight));
#pragma unroll
  for (int i = 0; i < kPixelsPerThread; ++i) cells[i].load(args);
#pragma unroll
  for (int i = 0; i < kPixelsPerThread; ++i) cells[i].pool(args, tile, threadIdx.y + (i * kBlockHeight));
  __syncthreads();

  // A window has an even number of cells, so the block has one warp for every two of them.
  const int thread = (threadIdx.y * tile.windowCells) + threadIdx.x;
  const int pixel = thread % kWarp;
  const int k = 2 * (thread / kWarp);
  if (pixel >= tile.pixels) return;
  const float coordinate = args.coordinates[tile.firstPixel + pixel];
  const int first = args.samplesAt(tile.firstPixel + pixel, tile.channel) + (k * args.area);
#pragma unroll
  for (int level = 0; level < Levels; ++level) {
    const Window window = args.windowOf(coordinate, level);
    T* samples = args.samples + (first + (level * args.levelStride()));
    const float middle = tile.at(level, k + 1, pixel);
    samples[0] = narrow<T>(window.blend(tile.at(level, k, pixel), middle));
    if (k + 1 < args.taps) samples[args.area] = narrow<T>(window.blend(middle, tile.at(level, k + 2, pixel)));
  }
}

template <int Levels, class T>
KsStatus run(const Args<T>& args, cudaStream_t stream) {
  if constexpr (Levels > 1) {
    if (args.levels < Levels) return run<Levels - 1>(args, stream);
  }
  constexpr int kValues = 1 << (Levels - 1);
  constexpr int kWidth = kValues < kMaxVectorWidth<T> ? kValues : kMaxVectorWidth<T>;
  const auto kernel = canVectorise<kWidth>(args.disparities, args.volume)
                          ? corrLookupForward<Levels, kWidth, T>
                          : corrLookupForward<Levels, 1, T>;
  const dim3 threads(args.windowCells(), kBlockHeight);
  kernel<<<WindowTile::blocks(args), threads, WindowTile::sharedBytes(args), stream>>>(args);
  return launchStatus();
}

KsStatus launch(const KsCall* call) {
  return withCheckedArgs(*call, [&](const auto& args) {
    const bool fits = args.levels <= kMaxTunedLevels && args.windowCells() * kBlockHeight <= kMaxThreads;
    return fits ? run<kMaxTunedLevels>(args, streamOf(*call)) : kCudaBasicKernel.launch(call);
  });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::corr_lookup
