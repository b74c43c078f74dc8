// The tuned BEV pooling, which needs no sorting of the points. In 16 bits, with rows of whole vectors, it
// runs on the tensor cores of sm_80 and later (run_product.cuh), and otherwise on the kernel below.
//
// Down an image column, the points at one depth fall in the same grid cell, or in a few cells if the camera
// is tilted. So a thread walks down a column, accumulates depth * feature in registers, and issues an atomic
// only when the cell changes. It does that for 8 depths at once, which reuses each load of a feature 8 times.
// The result is correct for any cells; only the number of atomics depends on them.
//
//   block   a tile of one camera: 8 depths by 8 columns by 32 rows, with all channels
//   warp    32 consecutive (column, vector) pairs, so feature loads and atomics are coalesced over channels
//   lane    Width channels of one column, for all 8 depths, down the 32 rows
//
// First, 128 threads stage the tile's cells and depths in shared memory, 16 rows of one line each. On sm_90
// and later that overlaps the zeroing of the grid, by programmatic dependent launch (sums.cuh). A large
// 16-bit grid is not zeroed, and takes atomics only in the cells that several runs share (counted_grid.cuh).
//
// Alignment: `launch` chooses Width = 4 only if the rows of the features and of the grid are aligned for it.
// Shared memory is always read 16 bytes at a time, which the assertions after PointTile cover.
#include <algorithm>

#include "kernels/ops/bev_pool/run_product.cuh"

namespace ks::bev_pool {
namespace {

constexpr int kDepths = 8;
constexpr int kLines = kColumns * kDepths;
// The number of rows that a thread has in flight, when it stages points and when it loads features.
constexpr int kLoadRows = 16;
constexpr int kPrefetchRows = 4;
constexpr int kLoaders = (kLines * kRows) / kLoadRows;
// With four blocks of this size on an SM, a thread still has enough registers for its 8 vectors of sums.
constexpr int kMaxThreads = 160;
static_assert(kRows <= 32 && kRows % kLoadRows == 0 && kRows % kPrefetchRows == 0);
static_assert(kLoaders % kWarp == 0 && kLoaders <= kMaxThreads);

// The range of grid cells that one launch accumulates, and their float32 sums.
struct CellRange {
  static constexpr bool kCountsRuns = false;

  int first, count;
  int channels;
  float* sums;

  template <int Width>
  __device__ __forceinline__ void add(int cell, int channel, const Vector<Width>& run) const {
    atomicAddVector(sums + static_cast<unsigned>((cell * channels) + channel), run);
  }
};

// A line is the points of one column at one depth. Four consecutive depths are adjacent in shared memory, so
// that one 16-byte load reads them.
__device__ int lineOf(int column, int depth) {
  return ((((depth / 4) * kColumns) + column) * 4) + (depth % 4);
}

// Marks those of a line's cells that have a single run. Only the last row of each run looks that up.
template <class T>
__device__ __forceinline__ void markSingleRuns(const CountedGrid<T>& grid, int (&cells)[kLoadRows + 1]) {
  gridDependencySync();
  int marks[kLoadRows + 1];
#pragma unroll
  for (int i = 0; i <= kLoadRows; ++i) {
    const bool ends = i == kLoadRows || cells[i] != cells[i + 1];
    marks[i] = ends && cells[i] >= 0 ? grid.markOf(cells[i]) : 0;
  }
#pragma unroll
  for (int i = kLoadRows - 1; i >= 0; --i) marks[i] = cells[i] == cells[i + 1] ? marks[i + 1] : marks[i];
#pragma unroll
  for (int i = 0; i <= kLoadRows; ++i) cells[i] |= marks[i];
}

// The points of a tile, in shared memory.
struct alignas(16) PointTile {
  int cells[kRows + 1][kLines];  // relative to the launch's range of cells, or -1 if outside it
  float depths[kRows][kLines];
  unsigned ends[kRows / kLoadRows][kLines];  // bit r is set if rows r and r + 1 differ in cell

  template <class T, class Grid>
  __device__ __forceinline__ void load(const Args<T>& args, Origin origin, const Grid& range) {
    const int line = threadIdx.x % kLines;
    const int column = origin.left + ((line / 4) % kColumns);
    const int d = (origin.depthTile * kDepths) + ((line / (4 * kColumns)) * 4) + (line % 4);
    const int firstRow = (threadIdx.x / kLines) * kLoadRows;
    const bool exists = column < args.width && d < args.depths;
    const int rows = exists ? min(kRows, args.height - origin.top) - firstRow : 0;
    const int point = rows > 0 ? (((origin.camera * args.depths) + d) * args.area()) +
                                     ((origin.top + firstRow) * args.width) + column
                               : 0;
    int cell[kLoadRows + 1];
    T depth[kLoadRows];
#pragma unroll
    for (int i = 0; i <= kLoadRows; ++i) {
      cell[i] = i < rows ? __ldcs(args.cells + (point + (i * args.width))) : -1;
      if (i < kLoadRows)
        depth[i] = i < rows ? loadReadOnly<1>(args.depth + (point + (i * args.width))).data[0] : T{};
    }
#pragma unroll
    for (int& value : cell) value = origin.cellIn(args, range, value);
    if constexpr (Grid::kCountsRuns) markSingleRuns(range, cell);
    unsigned changes = 0;
#pragma unroll
    for (int i = 0; i < kLoadRows; ++i) {
      cells[firstRow + i][line] = cell[i];
      depths[firstRow + i][line] = widen(depth[i]);
      if (cell[i] != cell[i + 1]) changes |= 1U << i;
    }
    if (firstRow == 0) cells[kRows][line] = -1;
    ends[firstRow / kLoadRows][line] = changes << firstRow;
  }

  // The mask of the rows at which a run of equal cells ends, for any depth of this column.
  __device__ __forceinline__ unsigned endsIn(int column) const {
    unsigned mask = 0;
#pragma unroll
    for (int d = 0; d < kDepths; ++d) {
#pragma unroll
      for (const auto& part : ends) mask |= part[lineOf(column, d)];
    }
    return mask;
  }

  // Adds the runs that end at this row to the grid. Their sums are reset by a select, because with a branch
  // the compiler copies all of the accumulators.
  template <int Width, class Grid>
  __device__ __forceinline__ void endRuns(int row, int column, const Grid& grid, int channel,
                                          Vector<Width> (&sums)[kDepths]) const {
#pragma unroll
    for (int d = 0; d < kDepths; d += 4) {
      const auto here = reinterpret_cast<const Vector<4, int>&>(cells[row][lineOf(column, d)]);
      const auto below = reinterpret_cast<const Vector<4, int>&>(cells[row + 1][lineOf(column, d)]);
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        const bool ends = here.data[j] != below.data[j];
        if (ends && here.data[j] >= 0) grid.add(here.data[j], channel, sums[d + j]);
#pragma unroll
        for (float& sum : sums[d + j].data) sum = ends ? 0 : sum;
      }
    }
  }
};
static_assert(kDepths % 4 == 0 && offsetof(PointTile, depths) % 16 == 0,
              "the cells and the depths of four lines are read by one 16-byte load each");

// @tparam Width The number of elements in one vector access: 4 if the tensors are aligned for it, or else 1.
// @tparam T The element type: float, Half or BFloat16.
// @tparam Grid Where the runs are added: a CellRange or a CountedGrid.
template <int Width, class T, class Grid>
__global__ void __launch_bounds__(kMaxThreads, 4) bevPoolForwardKernel(Args<T> args, Grid grid) {
  __shared__ PointTile points;
  const Origin origin(args, divideUp(args.depths, kDepths));
  if (threadIdx.x < kLoaders) points.load(args, origin, grid);
  __syncthreads();
  gridDependencySync();

  const int lastRow = min(kRows, args.height - origin.top) - 1;
  const int vectors = args.channels / Width;
  for (int task = threadIdx.x; task < kColumns * vectors; task += blockDim.x) {
    const int column = task / vectors;
    int channel = (task % vectors) * Width;
    if constexpr (Grid::kCountsRuns) channel = grid.channelOf(task % vectors);
    const unsigned ends = points.endsIn(column);
    if (ends == 0) continue;
    const int pixel = (origin.camera * args.area()) + (origin.top * args.width) + origin.left + column;
    const StridedVectors<Width, T> features{args.features + (pixel * args.channels) + channel,
                                            args.width * args.channels};
    Vector<Width> sums[kDepths] = {};
    Vector<Width, T> prefetched[kPrefetchRows];
#pragma unroll
    for (int i = 0; i < kPrefetchRows; ++i) prefetched[i] = features.at(min(i, lastRow));
#pragma unroll 1
    for (int base = 0; base < kRows && (ends >> base) != 0; base += kPrefetchRows) {
#pragma unroll
      for (int i = 0; i < kPrefetchRows; ++i) {
        const int row = base + i;
        const Vector<Width> feature = widened(prefetched[i]);
#pragma unroll
        for (int d = 0; d < kDepths; d += 4) {
          const Vector<4> depth = loadWidened<4>(&points.depths[row][lineOf(column, d)]);
#pragma unroll
          for (int j = 0; j < 4; ++j) addScaled(sums[d + j], depth.data[j], feature);
        }
        prefetched[i] = features.at(min(row + kPrefetchRows, lastRow));
        if (((ends >> row) & 1) != 0) points.endRuns(row, column, grid, channel, sums);
      }
    }
  }
}

template <int Width, class T, class Grid>
KsStatus addRuns(const Args<T>& args, const Grid& grid, cudaStream_t stream) {
  if constexpr (Width == 4 && !kIsFloat<T>) {
    bool launched = false;
    KS_TRY(run_product::tryToAddRuns(args, grid, stream, &launched));
    if (launched) return kOk;
  }
  const int blocks = Origin::blocks(args, divideUp(args.depths, kDepths));
  const int threads =
      std::clamp(divideUp(args.channels / Width, kWarp / kColumns), kLoaders / kWarp, kMaxThreads / kWarp) *
      kWarp;
  return launchProgrammaticDependent(bevPoolForwardKernel<Width, T, Grid>, {blocks, threads}, stream, args,
                                     grid);
}

// The float32 sums of a 16-bit grid may be larger than all inputs and outputs together. To bound the
// workspace, the grid is then a CountedGrid if it can be, and is otherwise accumulated in two halves.
template <class T>
int cellsPerLaunch(const Args<T>& args, const KsCall& call) {
  const bool fits = kIsFloat<T> || sizeof(float) * args.allCells() * args.channels <= portBytes(call);
  return fits ? args.allCells() : divideUp(args.allCells(), 2);
}

// The workspace of a CountedGrid, or zero if the call's sizes do not suit one.
template <class T>
std::size_t countedGridBytes(const Args<T>& args, const KsCall& call) {
  if (cellsPerLaunch(args, call) == args.allCells() || args.channels % 8 != 0) return 0;
  WorkspaceAllocator allocator(nullptr);
  [[maybe_unused]] const CountedGrid<T> grid(args, allocator);
  return allocator.used() <= portBytes(call) ? allocator.used() : 0;
}

template <int Width, class T>
KsStatus run(const Args<T>& args, const KsCall& call) {
  const cudaStream_t stream = streamOf(call);
  if constexpr (Width == 4 && !kIsFloat<T>) {
    if (countedGridBytes(args, call) > 0 && isVectorAligned<8>(args.pooled)) {
      WorkspaceAllocator allocator(call.workspace);
      const CountedGrid<T> grid(args, allocator);
      KS_TRY(allocator.fits(call));
      return sumIntoCounted(args, grid, stream, [&] { return addRuns<Width>(args, grid, stream); });
    }
  }
  const int perLaunch = cellsPerLaunch(args, call);
  for (int first = 0; first < args.allCells(); first += perLaunch) {
    const int count = std::min(perLaunch, args.allCells() - first);
    KS_TRY(sumInto(args.pooled + (first * args.channels), count * args.channels, call, [&](float* sums) {
      return addRuns<Width>(args, CellRange{first, count, args.channels, sums}, stream);
    }));
  }
  return kOk;
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  return withArgs<Args>(*call, [&](const auto& args) {
    *bytes = sizeof *args.pooled == sizeof(float)
                 ? 0
                 : std::max(sizeof(float) * cellsPerLaunch(args, *call) * args.channels,
                            countedGridBytes(args, *call));
    return kOk;
  });
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) {
    return canVectorise<4>(args.channels, args.features, args.pooled) ? run<4>(args, *call)
                                                                      : run<1>(args, *call);
  });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::bev_pool
