// A 16-bit grid that is accumulated in one pass, without a float32 copy of it.
//
// In a large grid, most cells receive no run of points, or a single one (see cuda.cu). A first kernel
// therefore counts each cell's runs. A cell's only run is rounded and stored directly. The other filled cells
// have float32 sums: of every 8 channels, the first 4 are summed in the 16 bytes that the 8 will occupy in
// the output, and the last 4 in the workspace. A second kernel zeroes those sums. A last one rounds them in
// place, and zeroes the empty cells.
//
//           bevPoolCountRunsKernel             bevPoolZeroSumsKernel       bevPoolFinishKernel
//   block   256 consecutive strips             256 consecutive cells       1024 consecutive vectors
//   warp    32 adjacent columns                32 of them                  32 of them, coalesced
//   lane    16 rows of a column at one depth   every 32nd of its vectors   every 256th: 8 channels of a cell
//
// In float32, counting saves up to 5% with level cameras, but costs 10% with tilted ones, whose cells mostly
// have several runs.
//
// Alignment: the rows of the output must consist of whole, aligned vectors of 16 bytes.
#pragma once

#include "kernels/common/dense/sums.cuh"
#include "kernels/ops/bev_pool/launchers.h"

namespace ks::bev_pool {

/// A run ends where the cell changes down a column, and also after every this many rows.
constexpr int kMaxRunRows = 32;
constexpr int kStripRows = 16;
static_assert(kMaxRunRows % kStripRows == 0);
constexpr int kCountedGridThreads = 256;
/// The vectors that a thread of the last kernel has in flight.
constexpr int kFinishedVectors = 4;

/// @tparam T The element type: Half or BFloat16.
template <class T>
struct CountedGrid {
  static constexpr bool kCountsRuns = true;
  /// The bit of a cell's number that says that it has a single run.
  static constexpr int kSingleRun = 1 << 30;

  int first, count;  ///< the range of cells, which is all of them
  int vectors;       ///< of 8 channels, in one cell
  Vector<4>* pooled;
  Vector<4>* spare;
  int* runs;  ///< the number of runs in each cell

  CountedGrid(const Args<T>& args, WorkspaceAllocator& allocator)
      : first(0),
        count(args.allCells()),
        vectors(args.channels / 8),
        pooled(reinterpret_cast<Vector<4>*>(args.pooled)),
        spare(allocator.take<Vector<4>>(count * vectors)),
        runs(allocator.take<int>(count)) {}

  /// The first of the 4 channels of a cell's i-th thread. Adjacent threads add to adjacent sums.
  __device__ int channelOf(int i) const { return i < vectors ? 8 * i : (8 * (i - vectors)) + 4; }
  __device__ int markOf(int cell) const { return __ldcg(runs + cell) == 1 ? kSingleRun : 0; }

  /// Adds the sums of a run to 4 channels of a marked cell.
  __device__ __forceinline__ void add(int marked, int channel, const Vector<4>& sums) const {
    if ((marked & kSingleRun) != 0) {
      store(marked, channel, sums);
    } else {
      addAtomically(marked, channel, sums);
    }
  }
  /// For a cell that has a single run. The streaming store leaves L2 to the sums of the others.
  __device__ __forceinline__ void store(int marked, int channel, const Vector<4>& sums) const {
    const unsigned first = (marked & ~kSingleRun) * vectors;
    storeStreaming(reinterpret_cast<T*>(pooled + first) + channel, narrowed<T>(sums));
  }
  /// For any other.
  __device__ __forceinline__ void addAtomically(int cell, int channel, const Vector<4>& sums) const {
    atomicAddVector(((channel & 4) == 0 ? pooled : spare)[(cell * vectors) + (channel / 8U)].data, sums);
  }
};

/// Counts the runs of each cell.
/// @tparam T The element type: Half or BFloat16.
template <class T>
__global__ void __launch_bounds__(kCountedGridThreads)
    bevPoolCountRunsKernel(Frustum frustum, CountedGrid<T> grid) {
  triggerDependentLaunch();
  const unsigned strip = (blockIdx.x * kCountedGridThreads) + threadIdx.x;
  const unsigned stripsPerColumn = divideUp(frustum.height, kStripRows);
  const int image = (strip / frustum.width) / stripsPerColumn;
  const int top = ((strip / frustum.width) % stripsPerColumn) * kStripRows;
  const int item = image / (frustum.cameras * frustum.depths);
  const int rows = item < frustum.batch ? min(frustum.height - top, kMaxRunRows - (top % kMaxRunRows)) : 0;
  int cells[kStripRows + 1];
#pragma unroll
  for (int i = 0; i <= kStripRows; ++i) {
    const int row = (image * frustum.height) + top + i;
    cells[i] = i < rows ? __ldg(frustum.cells + ((row * frustum.width) + (strip % frustum.width))) : -1;
  }
#pragma unroll
  for (int& cell : cells)
    cell = static_cast<unsigned>(cell) < frustum.gridCells ? (item * frustum.gridCells) + cell : -1;
  gridDependencySync();

#pragma unroll
  for (int i = 0; i < kStripRows; ++i) {
    if (cells[i] >= 0 && cells[i] != cells[i + 1]) atomicAdd(grid.runs + cells[i], 1);
  }
}

/// Zeroes the sums of the cells that have several runs.
/// @tparam T The element type: Half or BFloat16.
template <class T>
__global__ void __launch_bounds__(kCountedGridThreads) bevPoolZeroSumsKernel(CountedGrid<T> grid) {
  triggerDependentLaunch();
  const int cell = (blockIdx.x * kCountedGridThreads) + threadIdx.x;
  gridDependencySync();
  const unsigned several = __ballot_sync(kAllLanes, cell < grid.count && grid.runs[cell] > 1);
  if (several == 0) return;
  const int first = (cell - laneId()) * grid.vectors;
  for (unsigned i = laneId(); i < kWarp * grid.vectors; i += kWarp) {
    if (((several >> (i / grid.vectors)) & 1) != 0) grid.pooled[first + i] = grid.spare[first + i] = {};
  }
}

/// Writes the cells that have no run, or several.
/// @tparam T The element type: Half or BFloat16.
template <class T>
__global__ void __launch_bounds__(kCountedGridThreads) bevPoolFinishKernel(CountedGrid<T> grid) {
  const auto vectorOf = [](int i) {
    return (((blockIdx.x * kFinishedVectors) + i) * kCountedGridThreads) + threadIdx.x;
  };
  gridDependencySync();
  int runs[kFinishedVectors];
#pragma unroll
  for (int i = 0; i < kFinishedVectors; ++i) {
    const int cell = vectorOf(i) / grid.vectors;
    runs[i] = cell < grid.count ? grid.runs[cell] : 1;
  }
  Vector<4> halves[kFinishedVectors][2] = {};
#pragma unroll
  for (int i = 0; i < kFinishedVectors; ++i) {
    if (runs[i] <= 1) continue;
    halves[i][0] = grid.pooled[vectorOf(i)];
    halves[i][1] = grid.spare[vectorOf(i)];
  }
#pragma unroll
  for (int i = 0; i < kFinishedVectors; ++i) {
    Vector<8> sums;
    memcpy(&sums, halves[i], sizeof sums);
    if (runs[i] != 1) storeNarrowed(reinterpret_cast<T*>(grid.pooled + vectorOf(i)), sums);
  }
}

/// Queues the count and the zeroing, then add(), which must queue a programmatic dependent launch that adds
/// every run to the grid, and then the last kernel.
/// @tparam T The element type: Half or BFloat16.
template <class T, class Add>
KsStatus sumIntoCounted(const Frustum& frustum, const CountedGrid<T>& grid, cudaStream_t stream, Add add) {
  KS_TRY(zeroSums(reinterpret_cast<float*>(grid.runs), grid.count, stream));
  const int strips = (frustum.points() / frustum.height) * divideUp(frustum.height, kStripRows);
  KS_TRY(launchProgrammaticDependent(bevPoolCountRunsKernel<T>,
                                     {divideUp(strips, kCountedGridThreads), kCountedGridThreads}, stream,
                                     frustum, grid));
  KS_TRY(launchProgrammaticDependent(bevPoolZeroSumsKernel<T>,
                                     {divideUp(grid.count, kCountedGridThreads), kCountedGridThreads}, stream,
                                     grid));
  KS_TRY(add());
  return launchProgrammaticDependent(
      bevPoolFinishKernel<T>,
      {divideUp(grid.count * grid.vectors, kFinishedVectors * kCountedGridThreads), kCountedGridThreads},
      stream, grid);
}

}  // namespace ks::bev_pool
