// BEV pooling of 16-bit tensors on the tensor cores of sm_80 and later.
//
// A run is consecutive rows of one image column, at one depth, that fall in the same cell. The sums of a
// column's runs are a matrix product: [runs, rows], which holds the depths of each run's rows and is zero
// elsewhere, times the column's features [rows, channels]. So the work follows the number of runs, and not
// that of points. The result is correct for any cells.
//
//   block   a tile of one camera: up to 32 depths by 8 columns by 32 rows, with all channels
//   warp    one column. It keeps the features in registers, and multiplies them by 16 runs at a time
//   lane    in the result, 4 adjacent channels of every 16, for the runs lane / 4 and (lane / 4) + 8
//
// First a thread takes one column at one depth, leaves its depths in shared memory, and lists its runs there.
// The depths and features are read with streaming loads, which leave L2 to the sums.
//
// In float32, three TF32 products would be no faster than cuda.cu's kernel with level cameras, and a third
// slower with tilted ones.
//
// Alignment: the rows of the features and of the grid must consist of whole aligned vectors of 4 channels.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/common/dense/packed_vector.cuh"
#include "kernels/common/dense/tensor_cores.cuh"
#include "kernels/ops/bev_pool/counted_grid.cuh"
#include "kernels/ops/bev_pool/tile.cuh"

namespace ks::bev_pool::run_product {

constexpr int kThreads = kColumns * kWarp;
constexpr int kBlocksPerSm = 2;
// The depths of a block. Each has a thread in every column, and fewer would not repay the load of a column's
// features.
constexpr int kMaxDepths = kWarp;
constexpr int kMinDepths = 8;
constexpr int kTileRuns = 16;
constexpr int kGroupChannels = 16;
constexpr int kGroups = 5;
/// The channels whose features a warp holds at once.
constexpr int kChannels = kGroups * kGroupChannels;
/// The adjacent rows that a lane holds. Each of the product's two steps takes half of them.
constexpr int kLaneRows = kRows / 4;

/// A run's depth in the tile, and its first and last rows.
struct Run {
  std::uint16_t depth : 5, first : 5, last : 5;

  __device__ unsigned rows() const { return (~0U << first) & (~0U >> (kRows - 1 - last)); }
};
static_assert(kRows == 32 && kMaxDepths == 32);

/// A column's part of shared memory. Its size is an odd number of vectors, so that the columns' stores have
/// no bank conflicts.
template <class T>
struct alignas(16) Column {
  T depths[kMaxDepths][kRows];
  Run runs[kMaxDepths * kRows];
  int runCount;
};
static_assert(sizeof(Column<Half>) % 32 == 16 && kColumns * sizeof(Column<Half>) <= 48 * 1024);

/// @tparam T The element type: Half or BFloat16.
/// @tparam Grid Where the runs are added: a CellRange or a CountedGrid.
template <class T, class Grid>
class Tile {
 public:
  __device__ Tile(const Args<T>& args, const Grid& grid, int depthTiles)
      : args_(args),
        grid_(grid),
        origin_(args, depthTiles),
        depthTiles_(depthTiles),
        rows_(min(kRows, args.height - origin_.top)) {}

  __device__ __forceinline__ void listRuns(Column<T> (&columns)[kColumns]) const {
    const int x = threadIdx.x % kColumns;
    const int d = threadIdx.x / kColumns;
    const bool exists = depthOf(d) < args_.depths && origin_.left + x < args_.width;
    const int rows = exists ? rows_ : 0;
    int cells[kRows];
    PackedVector<1, T> depths[kRows];
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const unsigned point = pointAt(x, d, row);
      cells[row] = row < rows ? __ldg(args_.cells + point) : -1;
      depths[row].template loadIf</*Streaming=*/true>(row < rows, args_.depth + point);
    }
    if (d == 0) columns[x].runCount = 0;
    __syncthreads();
    if (!exists) return;
    unsigned ends = 0;
    unsigned kept = 0;
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      if (row == kRows - 1 || cells[row] != cells[row + 1]) ends |= 1U << row;
      if (origin_.cellIn(args_, grid_, cells[row]) >= 0) kept |= 1U << row;
      columns[x].depths[d][row] = sameBits<T>(depths[row].bits);
    }
    Run* run = columns[x].runs + atomicAdd(&columns[x].runCount, __popc(ends & kept));
    for (unsigned starts = ((ends << 1) | 1) & kept, lasts = ends & kept; lasts != 0;) {
      *run++ = {static_cast<std::uint16_t>(d), static_cast<std::uint16_t>(popLane(starts)),
                static_cast<std::uint16_t>(popLane(lasts))};
    }
  }

  /// Adds the runs of the warp's column to the grid.
  __device__ __forceinline__ void addRuns(const Column<T>& column) const {
    if (column.runCount == 0) return;
#pragma unroll 1
    for (int channel = 0; channel < args_.channels; channel += kChannels) {
      Features features;
      const bool isFinite = load(channel, features);
      gridDependencySync();
      if (__all_sync(kAllLanes, isFinite)) {
        multiply(column, channel, features);
      } else {
        addTermByTerm(column, channel);
      }
    }
  }

 private:
  // For each group of 16 channels, the pair lane / 4. Its two channels belong to two tiles, so that the sums
  // of both give a lane 4 adjacent channels. Each register holds two rows.
  using Features = unsigned[kGroups][2][kLaneRows / 2];
  using Weights = Vector<kLaneRows / 2, unsigned>;

  __device__ static int laneRow(int i) { return (kLaneRows * (laneId() % 4)) + i; }

  // The first of a group's 4 adjacent channels that each of a run's lanes adds. One atomic of those lanes
  // should cover adjacent sums, and a CountedGrid has alternate vectors in two arrays.
  __device__ static int channelOf(int group, int lane) {
    const bool alternates = Grid::kCountsRuns && (group | 1) < kGroups;
    return alternates ? ((group & ~1) * kGroupChannels) + (8 * lane) + (4 * (group % 2))
                      : (group * kGroupChannels) + (4 * lane);
  }

  // The number of runs changes with the distance, so the blocks take the depths in turn.
  __device__ int depthOf(int d) const { return origin_.depthTile + (d * depthTiles_); }
  __device__ int pointAt(int x, int d, int row) const {
    return (((origin_.camera * args_.depths) + depthOf(d)) * args_.area()) +
           ((origin_.top + row) * args_.width) + origin_.left + x;
  }
  __device__ const T* featuresAt(int row) const {
    const int pixel = (origin_.camera * args_.area()) + ((origin_.top + row) * args_.width) + origin_.left;
    return args_.features + static_cast<unsigned>((pixel + warpId()) * args_.channels);
  }
  __device__ int cellOf(Run run) const { return __ldg(args_.cells + pointAt(warpId(), run.depth, run.last)); }
  // The argument of the grid's `add`, for a cell as it is in the input.
  __device__ int targetOf(int inputCell) const {
    const int cell = origin_.cellIn(args_, grid_, inputCell);
    if constexpr (Grid::kCountsRuns) return cell < 0 ? cell : cell | grid_.markOf(cell);
    return cell;
  }

  // Returns whether all that the lane has loaded is finite.
  __device__ __forceinline__ bool load(int firstChannel, Features& features) const {
    PackedVector<2, T> pairs[kGroups][kLaneRows];
#pragma unroll
    for (int i = 0; i < kLaneRows; ++i) {
#pragma unroll
      for (int group = 0; group < kGroups; ++group) {
        const int channel = firstChannel + channelOf(group, laneId() / 8) + (2 * ((laneId() / 4) % 2));
        pairs[group][i].template loadIf</*Streaming=*/true>(laneRow(i) < rows_ && channel < args_.channels,
                                                            featuresAt(laneRow(i)) + channel);
      }
    }
    // Adding one to an exponent of all ones carries into the sign bit.
    constexpr unsigned kExponents = std::is_same_v<T, Half> ? 0x7c007c00U : 0x7f807f80U;
    constexpr unsigned kSigns = 0x80008000U;
    unsigned carries = 0;
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
#pragma unroll
      for (int i = 0; i < kLaneRows / 2; ++i) {
        const unsigned upper = __float_as_uint(pairs[group][2 * i].bits);
        const unsigned lower = __float_as_uint(pairs[group][(2 * i) + 1].bits);
        features[group][0][i] = __byte_perm(upper, lower, 0x5410);
        features[group][1][i] = __byte_perm(upper, lower, 0x7632);
        carries |=
            ((upper & kExponents) + (kSigns - kExponents)) | ((lower & kExponents) + (kSigns - kExponents));
      }
    }
    return (carries & kSigns) == 0;
  }

  // The depths at the lane's rows, with zeros outside the run.
  __device__ __forceinline__ static Weights weightsOf(const Column<T>& column, Run run) {
    Weights weights = reinterpret_cast<const Weights&>(column.depths[run.depth][laneRow(0)]);
    const unsigned rows = run.rows() >> laneRow(0);
#pragma unroll
    for (int i = 0; i < kLaneRows / 2; ++i)
      weights.data[i] &= (((rows >> (2 * i)) & 1) * 0xffffU) + (((rows >> (2 * i)) & 2) * 0x7fff8000U);
    return weights;
  }

  __device__ __forceinline__ void multiply(const Column<T>& column, int firstChannel,
                                           const Features& features) const {
    const int count = column.runCount;
    // Past the end, the last run stands in, and its sums are dropped.
    const auto runAt = [&](int index) { return column.runs[min(index, count - 1)]; };
    int nextCells[2];
#pragma unroll
    for (int half = 0; half < 2; ++half) nextCells[half] = cellOf(runAt((8 * half) + (laneId() / 4)));
#pragma unroll 1
    for (int first = 0; first < count; first += kTileRuns) {
      int targets[2];
      Weights weights[2];
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const int index = first + (8 * half) + (laneId() / 4);
        targets[half] = targetOf(index < count ? nextCells[half] : -1);
        nextCells[half] = cellOf(runAt(index + kTileRuns));
        weights[half] = weightsOf(column, runAt(index));
      }
      Vector<4> sums[2][kGroups];
#pragma unroll
      for (int group = 0; group < kGroups; ++group) {
        float tiles[2][4] = {};
#pragma unroll
        for (int i = 0; i < kLaneRows / 2; i += 2) {
          const uint4 runs{weights[0].data[i], weights[1].data[i], weights[0].data[i + 1],
                           weights[1].data[i + 1]};
#pragma unroll
          for (int tile = 0; tile < 2; ++tile)
            tensor_cores::multiplyAdd<T>(tiles[tile], runs,
                                         {features[group][tile][i], features[group][tile][i + 1]});
        }
#pragma unroll
        for (int i = 0; i < 8; ++i) sums[i / 4][group].data[i % 4] = tiles[i % 2][i / 2];
      }
#pragma unroll
      for (int half = 0; half < 2; ++half) addRun(targets[half], firstChannel, sums[half]);
    }
  }

  __device__ __forceinline__ void addRun(int target, int firstChannel,
                                         const Vector<4> (&sums)[kGroups]) const {
    const auto forEachGroup = [&](auto write) {
#pragma unroll
      for (int group = 0; group < kGroups; ++group) {
        const int channel = firstChannel + channelOf(group, laneId() % 4);
        if (channel < args_.channels) write(channel, sums[group]);
      }
    };
    if (target < 0) return;
    if constexpr (!Grid::kCountsRuns) {
      forEachGroup([&](int channel, const Vector<4>& sum) { grid_.add(target, channel, sum); });
    } else if (target >= Grid::kSingleRun) {
      forEachGroup([&](int channel, const Vector<4>& sum) { grid_.store(target, channel, sum); });
    } else {
      forEachGroup([&](int channel, const Vector<4>& sum) { grid_.addAtomically(target, channel, sum); });
    }
  }

  // In the product, a feature that is not finite would spoil the runs that it has no part in.
  __device__ void addTermByTerm(const Column<T>& column, int firstChannel) const {
    const int vectors = min(kChannels, args_.channels - firstChannel) / 4;
#pragma unroll 1
    for (int task = laneId(); task < column.runCount * vectors; task += kWarp) {
      const Run run = column.runs[task / vectors];
      const int channel = firstChannel + (4 * (task % vectors));
      Vector<4> sums{};
#pragma unroll 1
      for (int row = run.first; row <= run.last; ++row)
        addScaled(sums, widen(column.depths[run.depth][row]), loadWidened<4>(featuresAt(row) + channel));
      grid_.add(targetOf(cellOf(run)), channel, sums);
    }
  }

  const Args<T>& args_;
  const Grid& grid_;
  const Origin origin_;
  const int depthTiles_, rows_;
};

template <class T, class Grid>
__global__ void __launch_bounds__(kThreads, kBlocksPerSm)
    bevPoolForwardMmaKernel(Args<T> args, Grid grid, int depthTiles) {
#if __CUDA_ARCH__ >= 800
  __shared__ Column<T> columns[kColumns];
  const Tile<T, Grid> tile(args, grid, depthTiles);
  tile.listRuns(columns);
  __syncthreads();
  tile.addRuns(columns[warpId()]);
  // Even a block with no runs must not finish before the kernel that prepares the grid.
  gridDependencySync();
#endif
}

/// Queues a programmatic dependent launch that adds every run to the grid, if the GPU has the tensor cores
/// for it, and sets `launched` accordingly.
template <class T, class Grid>
KsStatus tryToAddRuns(const Args<T>& args, const Grid& grid, cudaStream_t stream, bool* launched) {
  const auto kernel = bevPoolForwardMmaKernel<T, Grid>;
  KS_TRY(tensor_cores::canRun(kernel, launched));
  if (!*launched) return kOk;
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  // A block takes fewer depths where the GPU would otherwise be left partly idle.
  const int toFill = (kBlocksPerSm * limits.smCount) / Origin::blocks(args, 1);
  const int depthTiles =
      std::clamp(toFill, divideUp(args.depths, kMaxDepths), divideUp(args.depths, kMinDepths));
  return launchProgrammaticDependent(kernel, {Origin::blocks(args, depthTiles), kThreads}, stream, args, grid,
                                     depthTiles);
}

}  // namespace ks::bev_pool::run_product
