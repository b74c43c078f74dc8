// The tuned ball query: a brute-force scan in index order, with the spatial index as a fallback.
//
// A query wants its first K neighbours by index, so a scan can stop as soon as the ball is full. A small
// cloud is scanned to its end. Of a large cloud only a prefix is scanned. If that fills every ball, as it
// does with a large radius, the op is finished. Otherwise the spatial index is built, and searched for the
// balls that are not full (index_search.cuh). Those two kernels read the decision from flags in device
// memory, so the host never synchronises.
//
//   block   4 warps, and one flag that says whether any of their balls is unfinished
//   warp    Queries consecutive queries of one cloud, which share the loads of the points
//   lane    while scanning, one of each 32 consecutive points, with 4 coalesced loads in flight;
//           while storing, one output slot, so the stores are coalesced too
//
// Alignment: the scan uses only scalar accesses, so the tensors need no more than their elements' alignment.
#include <algorithm>

#include "kernels/common/index_search.cuh"
#include "kernels/common/vector.cuh"
#include "kernels/ops/ball_query/launchers.h"

namespace ks::ball_query {
namespace {

constexpr int kScanWarps = 4;
// Ten blocks give a thread 48 registers.
constexpr int kScanBlocksPerSm = clampBlocksPerSm(10, kScanWarps* kWarp);
constexpr int kPointsInFlight = 4;  // for each lane
// A warp takes this many queries, if there are enough of them to fill the GPU even so.
constexpr int kSharedQueries = 4;
constexpr int kMinRowsPerSmToShare = 24;

// A cloud of more points is never scanned to its end, because one warp would take longer than the build.
constexpr int kMaxScanned = 8192;
// The prefix is 1/128 of a large cloud, because the cost of the build that it may save grows with the cloud.
// Of a smaller one it is kMinPrefix points, or half of a padded cloud if that is less.
constexpr int kPrefixDivisor = 128;
constexpr int kMinPrefix = 2048;
// The rate at which a ball fills is judged as if it wanted at least this many points. A lower rate takes too
// long to tell from none.
constexpr int kMinJudgedNeighbours = 32;

// The state of one query. It is uniform across the warp, except for `hits`.
struct Ball {
  Point centre;
  int found;
  int stored;
  Args::Key first;
  unsigned hits;  ///< in lane i, the ballot of the i-th 32 points of the current tile
};

constexpr int kTilePoints = kWarp * kWarp;
static_assert(kTilePoints % (kPointsInFlight * kWarp) == 0, "a call of scanRun must not cross a tile");

// Writes out the hits of one tile. Each lane takes one output slot, and finds its hit by two binary searches:
// over the lanes' ballots, and then over the bits of one ballot. This keeps branches out of the scan, and
// makes the stores coalesced.
__device__ void storeHits(const Args& args, int row, int tile, Ball& ball) {
  const int end = min(ball.found, args.neighbours);
  if (ball.stored == end) return;
  const int before = ball.stored + warpInclusiveSum(__popc(ball.hits)) - __popc(ball.hits);
  for (int base = ball.stored; base < end; base += kWarp) {
    const int slot = base + laneId();
    int word = 0;
#pragma unroll
    for (int step = kWarp / 2; step > 0; step /= 2)
      word += __shfl_sync(kAllLanes, before, word + step) <= slot ? step : 0;
    const unsigned hits = __shfl_sync(kAllLanes, ball.hits, word);
    const int skipped = slot - __shfl_sync(kAllLanes, before, word);
    int bit = 0;
#pragma unroll
    for (int step = kWarp / 2; step > 0; step /= 2)
      bit += __popc(hits << (kWarp - bit - step)) <= skipped ? step : 0;
    const int index = tile + (word * kWarp) + bit;
    if (slot < end) args.store(row, slot, index);
    if (base == 0) ball.first = __shfl_sync(kAllLanes, index, 0);
  }
  ball.stored = end;
}

// Tests the 128 points from `base` on against each of the warp's balls.
template <int Queries>
__device__ void scanRun(const Args& args, const Point* __restrict__ points, int base, int length,
                        Ball (&balls)[Queries]) {
  Point loaded[kPointsInFlight];
#pragma unroll
  for (int i = 0; i < kPointsInFlight; ++i) {
    const int index = base + (i * kWarp) + laneId();
    loaded[i] = points[min(index, length - 1)];
    if (index >= length) loaded[i].x = NAN;
  }
#pragma unroll
  for (int i = 0; i < kPointsInFlight; ++i) {
    const bool keeps = laneId() == ((base % kTilePoints) / kWarp) + i;
#pragma unroll
    for (Ball& ball : balls) {
      const unsigned hits =
          __ballot_sync(kAllLanes, squaredDistance(loaded[i], ball.centre) < args.squaredRadius);
      ball.hits = keeps ? hits : ball.hits;
      ball.found += __popc(hits);
    }
  }
}

// What the scan of a prefix leaves for the index.
struct Progress {
  bool* finishedRows;
  int* unfinishedBlocks;
};

// Whether to scan more of the prefix. That pays if it may fill all of the balls, which it is unlikely to do
// if one fills at half of the rate that it needs. In the first quarter a single count says too little, so the
// balls are judged together. It also pays if one ball will soon be full, since so dense a ball is costly in
// the index. For that reason, balls that are all half full at the end of the prefix get as much again.
template <int Queries>
__device__ bool isWorthScanning(const Ball (&balls)[Queries], int validQueries, int neighbours, int scanned,
                                int prefix) {
  const int target = max(neighbours, kMinJudgedNeighbours);
  int fewest = target;
  int most = 0;
  float total = 0;
#pragma unroll
  for (int q = 0; q < Queries; ++q) {
    const int found = q < validQueries ? min(balls[q].found, target) : target;
    fewest = min(fewest, found);
    most = found < neighbours ? max(most, found) : most;
    total += found;
  }
  if (scanned >= prefix) return scanned < 2 * prefix && 2 * fewest >= target;
  const float needed = __fdividef(scanned, prefix) * target;
  if (most >= 3 * needed) return true;
  return 4 * scanned < prefix ? 2 * (total + 2) > Queries * needed
                              : fewest > 0 && 2.0F * (fewest + 1) > needed;
}

// Scans for the queries from `firstQuery` on, and returns whether it has finished all of them.
template <int Queries, bool Whole>
__device__ bool scanInOrder(const Args& args, int cloud, int firstQuery, int prefix, bool* finishedRows) {
  const int firstRow = args.queries.firstRow(cloud) + firstQuery;
  const int validQueries = args.queries.length(cloud) - firstQuery;
  const int length = args.points.length(cloud);
  const Point* points = args.points.cloud(cloud);

  Ball balls[Queries];
#pragma unroll
  for (int q = 0; q < Queries; ++q) {
    balls[q] = {q < validQueries ? args.queries.points[firstRow + q] : Point{NAN, NAN, NAN}, 0, 0,
                kNoKey<Args::Key>, 0};
  }
  int scanned = 0;
  bool goesOn = validQueries > 0 && length > 0;
  const auto isOpen = [&](int q) { return q < validQueries && balls[q].found < args.neighbours; };
  const auto isAbandoned = [&](int q) { return !Whole && !goesOn && scanned < length && isOpen(q); };
  for (int tile = 0; goesOn; tile += kTilePoints) {
    do {
      scanRun(args, points, scanned, length, balls);
      scanned += kPointsInFlight * kWarp;
      bool anyOpen = false;
#pragma unroll
      for (int q = 0; q < Queries; ++q) anyOpen |= isOpen(q);
      goesOn = anyOpen && scanned < length &&
               (Whole || length <= prefix ||
                isWorthScanning(balls, validQueries, args.neighbours, scanned, prefix));
    } while (goesOn && scanned < tile + kTilePoints);
#pragma unroll
    for (int q = 0; q < Queries; ++q) {
      if (!isAbandoned(q)) storeHits(args, firstRow + q, tile, balls[q]);
      balls[q].hits = 0;
    }
  }
  bool finishedAll = true;
#pragma unroll
  for (int q = 0; q < Queries; ++q) {
    if (firstQuery + q >= args.queries.extent(cloud)) break;
    if (!Whole && laneId() == 0) finishedRows[firstRow + q] = !isAbandoned(q);
    finishedAll &= !isAbandoned(q);
    if (isAbandoned(q)) continue;
    for (int slot = balls[q].stored + laneId(); slot < args.neighbours; slot += kWarp)
      args.pad(firstRow + q, slot, balls[q].first);
    if (laneId() == 0) args.finish(firstRow + q, balls[q].stored);
  }
  return finishedAll;
}

// A cloud's warps all read it in the same order, so on a cold cache they would all wait for DRAM at each
// step. Before a long scan they therefore divide the cloud among them, and prefetch it into L2.
__device__ void prefetchCloud(const Point* points, int count, int warp, int warps) {
  constexpr int kPointsPerLine = 128 / sizeof(Point);
  for (int line = (warp * kWarp) + laneId(); line < count / kPointsPerLine; line += warps * kWarp)
    prefetchToL2(points + (line * kPointsPerLine));
}

// @tparam Queries The number of queries per warp: 1 or kSharedQueries.
// @tparam Whole Whether the prefix is the whole cloud, so that no progress has to be recorded.
template <int Queries, bool Whole>
__global__ void __launch_bounds__(kScanWarps* kWarp, kScanBlocksPerSm)
    ballQueryScanKernel(Args args, int prefix, Progress progress) {
  const int warp = (blockIdx.x * kScanWarps) + uniformWarpId();
  bool done = true;
  if (warp < args.queries.tiles(Queries)) {
    const auto [cloud, rank, warps] = args.queries.tileAt(warp, Queries);
    if (Whole && prefix > kMinPrefix)
      prefetchCloud(args.points.cloud(cloud), args.points.length(cloud), rank, warps);
    done = scanInOrder<Queries, Whole>(args, cloud, rank * Queries, prefix, progress.finishedRows);
  }
  if constexpr (!Whole) {
    const int any = __syncthreads_or(!done);
    if (threadIdx.x == 0) progress.unfinishedBlocks[blockIdx.x] = any;
  }
}

template <bool Whole>
auto scanKernel(bool sharesLoads) {
  return sharesLoads ? ballQueryScanKernel<kSharedQueries, Whole> : ballQueryScanKernel<1, Whole>;
}

// The microseconds that a scan of whole clouds takes beyond the prefix and a search of the finished index.
// The terms were fitted to uniform clouds on an H100, with balls that hold about K points.
double lossOfScanning(const Args& args, int smCount) {
  const double count = args.points.count;
  const double scanning = 0.02 + (9.5e-5 * count);
  const double searching = 0.05 + (0.0036 * std::max(args.neighbours, 16));
  return (0.0025 * count) - 31 + ((scanning - searching) * args.rows() / smCount);
}
// And what each point that an SM adds to the index costs.
constexpr double kBuildMicroseconds = 0.012;

struct Plan {
  bool sharesLoads;
  int scanBlocks;
  int prefix;
  bool scansAll;
  Progress progress{};
  SpatialIndex index;

  KsStatus make(const Args& args, WorkspaceAllocator& allocator) {
    DeviceLimits limits;
    KS_TRY(deviceLimits(&limits));
    sharesLoads = args.rows() >= kMinRowsPerSmToShare * limits.smCount;
    scanBlocks = divideUp(args.queries.tiles(sharesLoads ? kSharedQueries : 1), kScanWarps);
    const int count = args.points.count;
    const int meanCount = args.points.rows() / args.points.batch;
    const int minPrefix = std::min(kMinPrefix, args.points.isPacked() ? count : count / 2);
    const int indexedAbove = std::max(minPrefix, meanCount / kPrefixDivisor);
    const double loss = count > kMaxScanned ? INFINITY : lossOfScanning(args, limits.smCount);
    // The workspace ignores the build's cost, so that a smaller problem never needs a larger one.
    const bool mayUseIndex = loss > 0 && indexedAbove < count;
    scansAll = !mayUseIndex || loss <= kBuildMicroseconds * args.points.rows() / limits.smCount;
    prefix = scansAll ? count : indexedAbove;
    if (!mayUseIndex) return kOk;
    // This is sized for one query per warp, so that a smaller problem never needs a larger workspace.
    progress.unfinishedBlocks = allocator.take<int>(divideUp(args.queries.tiles(1), kScanWarps));
    progress.finishedRows = allocator.take<bool>(args.rows());
    index.allocate(allocator, args.points, indexedAbove);
    return kOk;
  }
};

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Args args;
  KS_TRY(unpack(*call, &args));
  return searchWorkspaceSize(args, bytes);
}

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  return search(args, *call);
}

}  // namespace

KsStatus searchWorkspaceSize(const Args& args, std::size_t* bytes) {
  WorkspaceAllocator allocator(nullptr);
  KS_TRY(Plan().make(args, allocator));
  *bytes = allocator.used();
  return kOk;
}

KsStatus search(const Args& args, const KsCall& call) {
  WorkspaceAllocator allocator(call.workspace);
  Plan plan;
  KS_TRY(plan.make(args, allocator));
  KS_TRY(allocator.fits(call));
  const cudaStream_t stream = streamOf(call);
  const auto scan = plan.scansAll ? scanKernel<true>(plan.sharesLoads) : scanKernel<false>(plan.sharesLoads);
  scan<<<plan.scanBlocks, kScanWarps * kWarp, 0, stream>>>(args, plan.prefix, plan.progress);
  KS_TRY(launchStatus());
  if (plan.scansAll) return kOk;
  KS_TRY(plan.index.build(args.points, {plan.progress.unfinishedBlocks, plan.scanBlocks}, stream));
  return launchIndexSearch(args, plan.index, stream, plan.progress.finishedRows);
}

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::ball_query
