// The tuned chamfer distance. Large clouds take knn's search, once for each direction. The others are scanned
// here, as a matrix with a row for each point and a column for each target. The squared distance is symmetric
// bit for bit, so each entry is computed once, and enters the minimum of both its row and its column.
//
// The inner loop tracks no indices. It notes only the first run of 8 columns that holds a row's minimum, and
// the first run of 8 rows that holds a column's. Afterwards the block computes that run again to find the
// index. Blocks merge their results by atomicMin on (distance, index) keys, which no order can change.
//
//   block   a tile of 256 points by 512 targets, in shared memory
//   warp    all 256 points, by 128 of the targets, which it reads by broadcast
//   lane    a run of 8 points, in registers
//
// Distances are compared by their bits, as unsigned integers, where NaN comes after infinity. A tile is
// padded with NaN.
//
// Alignment: global memory is read as scalars, and each point is padded to a float4 in shared memory.
#include <algorithm>

#include "kernels/common/each_element.cuh"
#include "kernels/ops/chamfer/launchers.h"
#include "kernels/ops/knn/methods.h"

namespace ks::chamfer {
namespace {

using Key = Direction::Key;

constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kWarp;
constexpr int kRun = 8;
constexpr int kTileRows = kRun * kWarp;
constexpr int kWarpColumns = 128;
constexpr int kTileColumns = kWarps * kWarpColumns;

// What a tile takes an SM of an H100, for comparison with the estimates of knn's search.
constexpr double kTileMicroseconds = 7.6;

struct Tile {
  float4 rows[kTileRows];
  float4 columns[kTileColumns];
  Key rowRuns[kWarps][kTileRows];      ///< each warp's minimum of a row, and the first column of its run
  unsigned columnLanes[kTileColumns];  ///< the lanes whose runs hold a column's minimum
};

/// A key for each row of the two directions. They are adjacent, so that one memset clears both.
struct Keys {
  Key* ofPoints;
  Key* ofTargets;
};

template <int Count>
__device__ void stage(float4 (&staged)[Count], const Point* points, int length) {
  for (int i = threadIdx.x; i < Count; i += kThreads) {
    const Point p = i < length ? points[i] : Point{NAN, NAN, NAN};
    staged[i] = make_float4(p.x, p.y, p.z, 0);
  }
}

// Each lane begins its run at another place, since runs that are read in step would share their banks.
__device__ int placeInRun(int step) { return (step + laneId()) % kRun; }

__device__ void scanTile(Tile& tile, int columns) {
  const int first = warpId() * kWarpColumns;
  Point own[kRun];
  unsigned nearest[kRun];
  int nearestRun[kRun];
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
    own[i] = position(tile.rows[(laneId() * kRun) + placeInRun(i)]);
    nearest[i] = ~0U;
    nearestRun[i] = first;
  }
  for (int run = first; run < min(first + kWarpColumns, columns); run += kRun) {
    unsigned before[kRun];
#pragma unroll
    for (int i = 0; i < kRun; ++i) before[i] = nearest[i];
#pragma unroll
    for (int step = 0; step < kRun; step += 2) {
      // From sm_90 on, one instruction takes the minimum of three, so entries are taken in pairs both ways.
      unsigned bits[2][kRun];
      unsigned lanes[2];
#pragma unroll
      for (int column = 0; column < 2; ++column) {
        const Point target = position(tile.columns[run + step + column]);
#pragma unroll
        for (int i = 0; i < kRun; ++i) bits[column][i] = __float_as_uint(squaredDistance(own[i], target));
        unsigned ofColumn = min(bits[column][0], bits[column][1]);
#pragma unroll
        for (int i = 2; i < kRun; i += 2)
          ofColumn = __vimin3_u32(ofColumn, bits[column][i], bits[column][i + 1]);
        lanes[column] = __ballot_sync(kAllLanes, ofColumn == warpMin(ofColumn));
      }
#pragma unroll
      for (int i = 0; i < kRun; ++i) nearest[i] = __vimin3_u32(nearest[i], bits[0][i], bits[1][i]);
      if (laneId() == 0) {
        tile.columnLanes[run + step] = lanes[0];
        tile.columnLanes[run + step + 1] = lanes[1];
      }
    }
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      if (nearest[i] < before[i]) nearestRun[i] = run;
    }
  }
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
    tile.rowRuns[warpId()][(laneId() * kRun) + placeInRun(i)] =
        Direction::key(__uint_as_float(nearest[i]), nearestRun[i]);
  }
}

// The smallest key in the run of staged points that begins at `run`. `offset` is the index of staged[0].
__device__ Key nearestInRun(const float4* staged, int run, int offset, float4 point) {
  Key nearest = kNoKey<Key>;
#pragma unroll
  for (int step = 0; step < kRun; ++step) {
    const int i = run + placeInRun(step);
    nearest = min(nearest, Direction::key(squaredDistance(position(staged[i]), position(point)), offset + i));
  }
  return nearest;
}

__global__ void __launch_bounds__(kThreads) chamferScanKernel(Clouds points, Clouds targets, Keys keys) {
  __shared__ Tile tile;
  const int tilesDown = divideUp(points.count, kTileRows);
  const int tilesAcross = divideUp(targets.count, kTileColumns);
  const int cloud = blockIdx.x / tilesAcross / tilesDown;
  const int firstRow = (blockIdx.x / tilesAcross % tilesDown) * kTileRows;
  const int firstColumn = (blockIdx.x % tilesAcross) * kTileColumns;
  const int rows = min(points.length(cloud) - firstRow, kTileRows);
  const int columns = min(targets.length(cloud) - firstColumn, kTileColumns);
  if (rows <= 0 || columns <= 0) return;

  stage(tile.rows, points.cloud(cloud) + firstRow, rows);
  stage(tile.columns, targets.cloud(cloud) + firstColumn, columns);
  __syncthreads();
  scanTile(tile, columns);
  __syncthreads();

  for (int row = threadIdx.x; row < rows; row += kThreads) {
    Key best = tile.rowRuns[0][row];
#pragma unroll
    for (int warp = 1; warp < kWarps; ++warp) best = min(best, tile.rowRuns[warp][row]);
    atomicMin(keys.ofPoints + (cloud * points.count) + firstRow + row,
              nearestInRun(tile.columns, static_cast<int>(best), firstColumn, tile.rows[row]));
  }
  for (int column = threadIdx.x; column < columns; column += kThreads) {
    const int run = (__ffs(tile.columnLanes[column]) - 1) * kRun;
    atomicMin(keys.ofTargets + (cloud * targets.count) + firstColumn + column,
              nearestInRun(tile.rows, run, firstRow, tile.columns[column]));
  }
}

// Writes a row of each direction from its key or, without keys, from what knn's search has left there.
struct ChamferForwardStore {
  Args args;
  Keys keys;

  __device__ static void store(const Direction& direction, const Key* found, int row) {
    if (row >= direction.rows()) return;
    if (found == nullptr) return amendNearest(direction, row);
    storeNearest(direction, row, __uint_as_float(found[row] >> 32), static_cast<int>(found[row]));
  }

  __device__ void operator()(int row, int /*channel*/, std::size_t /*element*/) const {
    store(args.ofPoints, keys.ofPoints, row);
    store(args.ofTargets, keys.ofTargets, row);
  }
};

struct Plan {
  Args args;
  std::int64_t queries;
  std::int64_t tiles;
  bool scans;

  KsStatus make(const KsCall& call) {
    KS_TRY(unpack(call, &args));
    DeviceLimits limits;
    KS_TRY(deviceLimits(&limits));
    const Clouds& points = args.ofPoints.queries;
    queries = std::int64_t{args.ofPoints.rows()} + args.ofTargets.rows();
    tiles = std::int64_t{points.batch} * divideUp(points.count, kTileRows) *
            divideUp(args.ofTargets.queries.count, kTileColumns);
    const auto searching = [&](const Direction& direction) {
      const knn::Methods methods(direction, direction.points.count, limits);
      return methods.microseconds(methods.fastest());
    };
    // Tiles count whole, so a large batch of tiny clouds also goes to knn, which has a kernel for those.
    scans =
        kTileMicroseconds * tiles / limits.smCount <= searching(args.ofPoints) + searching(args.ofTargets);
    return kOk;
  }

  std::size_t keyBytes() const { return sizeof(Key) * queries; }
};

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Plan plan;
  KS_TRY(plan.make(*call));
  if (!plan.scans) return sizeForBothSearches(plan.args, knn::searchWorkspaceSize, bytes);
  *bytes = plan.keyBytes();
  return kOk;
}

KsStatus launch(const KsCall* call) {
  Plan plan;
  KS_TRY(plan.make(*call));
  const auto& [ofPoints, ofTargets] = plan.args;
  const cudaStream_t stream = streamOf(*call);
  Keys keys{};
  if (plan.scans) {
    KS_TRY(checkWorkspace(*call, plan.keyBytes()));
    keys.ofPoints = static_cast<Key*>(call->workspace);
    keys.ofTargets = keys.ofPoints + ofPoints.rows();
    KS_TRY(status(cudaMemsetAsync(call->workspace, 0xff, plan.keyBytes(), stream)));
    chamferScanKernel<<<plan.tiles, kThreads, 0, stream>>>(ofPoints.queries, ofTargets.queries, keys);
    KS_TRY(launchStatus());
  } else {
    KS_TRY(knn::search(ofPoints, *call));
    KS_TRY(knn::search(ofTargets, *call));
  }
  return forEachElement(std::max(ofPoints.rows(), ofTargets.rows()), 1, stream,
                        ChamferForwardStore{plan.args, keys});
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::chamfer
