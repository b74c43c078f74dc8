// The tuned variant. Warps scan a small cloud in index order. Of a large one they scan only the head: if that
// fills every ball, as with a large radius, nothing more is done; otherwise the spatial index is built and
// searched. The device decides that, so the host never waits.
#include <algorithm>

#include "kernels/common/index_search.cuh"
#include "kernels/ops/ball_query/launchers.h"

namespace ks::ball_query {
namespace {

constexpr int kScanWarps = 4;
constexpr int kPointsInFlight = 4;  // for each lane
// Queries that share a warp's loads, where there are enough of them to fill the GPU even so.
constexpr int kSharedQueries = 4;
constexpr int kMinRowsPerSmToShare = 64;

// Up to here, a scan costs a query less than a search of the index does.
constexpr int kAlwaysScanned = 2048;
// The pairs that one multiprocessor tests, and the points that one warp walks, while an index is built.
constexpr std::int64_t kPairsPerBuild = 600'000;
constexpr int kMaxScanned = 16384;
// The head grows with the cloud, as the time to build the index does.
constexpr int kPrefixDivisor = 128;

// One query's progress. Every lane has the same, but for `hits`.
struct Ball {
  Point centre;
  int found;
  int stored;
  Args::Key first;
  unsigned hits;  ///< in lane i, the ballot of the i-th 32 points of the current tile
};

constexpr int kTilePoints = kWarp * kWarp;

// A lane for each slot finds that slot's hit, so that the scan itself has no branch and stores are coalesced.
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
    const int index = tile + word * kWarp + bit;
    if (slot < end) args.store(row, slot, index);
    if (base == 0) ball.first = __shfl_sync(kAllLanes, index, 0);
  }
  ball.stored = end;
}

// Tests the points from `base` on against every ball.
template <int Queries>
__device__ void scanRun(const Args& args, const Point* __restrict__ points, int base, int length,
                        Ball (&balls)[Queries]) {
  Point loaded[kPointsInFlight];
#pragma unroll
  for (int i = 0; i < kPointsInFlight; ++i) {
    const int index = base + i * kWarp + laneId();
    loaded[i] = points[min(index, length - 1)];
    if (index >= length) loaded[i].x = NAN;
  }
#pragma unroll
  for (int i = 0; i < kPointsInFlight; ++i) {
    const bool keeps = laneId() == base % kTilePoints / kWarp + i;
#pragma unroll
    for (Ball& ball : balls) {
      const unsigned hits =
          __ballot_sync(kAllLanes, squaredDistance(loaded[i], ball.centre) < args.squaredRadius);
      ball.hits = keeps ? hits : ball.hits;
      ball.found += __popc(hits);
    }
  }
}

// Returns whether the first `head` points were enough to answer the queries from `firstQuery` on.
template <int Queries>
__device__ bool scanInOrder(const Args& args, int cloud, int firstQuery, int prefix) {
  const int firstRow = cloud * args.queries.count + firstQuery;
  const int validQueries = args.queries.length(cloud) - firstQuery;
  const int length = args.points.length(cloud);

  Ball balls[Queries];
#pragma unroll
  for (int q = 0; q < Queries; ++q) {
    balls[q] = {q < validQueries ? args.queries.points[firstRow + q] : Point{NAN, NAN, NAN}, 0, 0,
                kNoKey<Args::Key>, 0};
  }
  int minFound = validQueries > 0 ? 0 : args.neighbours;
  for (int tile = 0; tile < length && minFound < args.neighbours; tile += kTilePoints) {
    for (int base = tile; base < min(tile + kTilePoints, length) && minFound < args.neighbours;
         base += kPointsInFlight * kWarp) {
      // A ball that is empty after a quarter of the head will hardly be full at its end.
      if (prefix < length && base >= (minFound == 0 ? prefix / 4 : prefix)) return false;
      scanRun(args, args.points.cloud(cloud), base, length, balls);
      minFound = balls[0].found;
#pragma unroll
      for (int q = 1; q < Queries; ++q)
        minFound = q < validQueries ? min(minFound, balls[q].found) : minFound;
    }
#pragma unroll
    for (int q = 0; q < Queries; ++q) {
      storeHits(args, firstRow + q, tile, balls[q]);
      balls[q].hits = 0;
    }
  }
#pragma unroll
  for (int q = 0; q < Queries; ++q) {
    if (firstQuery + q >= args.queries.count) break;
    for (int slot = balls[q].stored + laneId(); slot < args.neighbours; slot += kWarp)
      args.pad(firstRow + q, slot, balls[q].first);
    if (laneId() == 0) args.finish(firstRow + q, balls[q].stored);
  }
  return true;
}

template <int Queries>
__global__ void __launch_bounds__(kScanWarps* kWarp)
    ballQueryScanKernel(Args args, int prefix, int* unfinished) {
  const int warpsPerCloud = divideUp(args.queries.count, Queries);
  const int warp = blockIdx.x * kScanWarps + warpId();
  const int cloud = warp / warpsPerCloud;
  const bool done = cloud >= args.queries.batch ||
                    scanInOrder<Queries>(args, cloud, warp % warpsPerCloud * Queries, prefix);
  if (unfinished == nullptr) return;
  const int any = __syncthreads_or(!done);
  if (threadIdx.x == 0) unfinished[blockIdx.x] = any;
}

struct Plan {
  Args args;
  bool sharesLoads;
  int scanBlocks;
  int prefix;
  int* unfinished = nullptr;  ///< a flag for each block of the scan
  SpatialIndex index;

  bool scansAll() const { return prefix == args.points.count; }

  KsStatus make(const KsCall& call, WorkspaceAllocator& allocator) {
    DeviceLimits limits;
    KS_TRY(unpack(call, &args));
    KS_TRY(deviceLimits(&limits));
    sharesLoads = args.rows() >= kMinRowsPerSmToShare * limits.smCount;
    scanBlocks = divideUp(args.queries.batch * divideUp(args.queries.count, sharesLoads ? kSharedQueries : 1),
                          kScanWarps);
    const int count = args.points.count;
    const bool isSmall = count <= kMaxScanned &&
                         static_cast<std::int64_t>(args.rows()) * count <= kPairsPerBuild * limits.smCount;
    prefix = isSmall ? count : std::min(count, std::max(kAlwaysScanned, count / kPrefixDivisor));
    if (scansAll()) return kOk;
    // As if no loads were shared, so that a smaller problem never needs more.
    unfinished = allocator.take<int>(divideUp(args.rows(), kScanWarps));
    index.allocate(allocator, args.points);
    return kOk;
  }
};

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  WorkspaceAllocator allocator(nullptr);
  KS_TRY(Plan().make(*call, allocator));
  *bytes = allocator.used();
  return kOk;
}

KsStatus launch(const KsCall* call) {
  WorkspaceAllocator allocator(call->workspace);
  Plan plan;
  KS_TRY(plan.make(*call, allocator));
  KS_TRY(allocator.fits(*call));
  const cudaStream_t stream = streamOf(*call);
  const auto scan = plan.sharesLoads ? ballQueryScanKernel<kSharedQueries> : ballQueryScanKernel<1>;
  scan<<<plan.scanBlocks, kScanWarps * kWarp, 0, stream>>>(plan.args, plan.prefix, plan.unfinished);
  KS_TRY(launchStatus());
  if (plan.scansAll()) return kOk;
  KS_TRY(plan.index.build(plan.args.points, {/*split=*/false, plan.unfinished, plan.scanBlocks}, stream));
  return launchIndexSearch(plan.args, plan.index, stream);
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::ball_query
