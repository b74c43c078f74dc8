// The tuned k-nearest-neighbour search. A large cloud is searched through the spatial index
// (index_search.cuh, cuda_packets.cu). A small one is copied to shared memory, and scanned by one of the two
// kernels here. methods.h makes the choice.
//
// The warp scan first bounds the K-th distance cheaply, so that only about K points reach the top-K selection
// (warp_select.cuh). The thread scan is for many queries with K <= 4, whose neighbours fit in registers.
//
//           knnWarpScanKernel                              knnThreadScanKernel
//   block   8 to 32 consecutive queries of one cloud       256 consecutive queries of one cloud
//   warp    one query at a time                            32 queries, which read each point by broadcast
//   lane    every 32nd point, without bank conflicts       one query
//
// Alignment: global memory is read as scalars. Each point is padded to a float4 in shared memory, so that one
// 16-byte load reads it.
#include <algorithm>

#include "kernels/common/index_search.cuh"
#include "kernels/ops/knn/few_nearest.cuh"
#include "kernels/ops/knn/methods.h"
#include "kernels/ops/knn/packets.cuh"

namespace ks::knn {
namespace {

constexpr int kThreads = kScanThreads;
constexpr int kWarps = kThreads / kWarp;
constexpr int kMaxQueriesPerWarp = 4;
// In a packed batch that needs the index, clouds of up to this many points are scanned even so.
constexpr int kMaxPackedScanned = 2048;

// A lane computes this many distances between two checks against the cloud's length.
constexpr int kUnroll = 4;
static_assert(kStagedMultiple == kUnroll * kWarp);
static_assert(kWarp % kUnroll == 0, "a lane's 32 points of a tile must be whole unrolled runs");

// The queries of one block of a scan.
struct Share {
  int cloud;
  int firstRow, endRow;

  // It is empty in a cloud of over `maxLength` points, which is left to the index.
  __device__ Share(const Args& args, int queriesPerBlock, int maxLength) {
    const RowTile tile = args.queries.tileAt(blockIdx.x, queriesPerBlock);
    cloud = tile.cloud;
    firstRow = args.queries.firstRow(cloud) + (tile.rank * queriesPerBlock);
    endRow = args.points.length(cloud) > maxLength
                 ? firstRow
                 : min(firstRow + queriesPerBlock, args.queries.firstRow(cloud + 1));
  }
  __device__ bool isEmpty() const { return firstRow >= endRow; }
};

// Copies a cloud to shared memory, padded with NaN to a multiple of kStagedMultiple points.
__device__ const float4* stageCloud(const Clouds& points, int cloud) {
  extern __shared__ float4 staged[];
  const int length = points.length(cloud);
  const Point* __restrict__ source = points.cloud(cloud);
  for (int i = threadIdx.x; i < divideUp(length, kStagedMultiple) * kStagedMultiple; i += kThreads) {
    const Point p = i < length ? source[i] : Point{NAN, NAN, NAN};
    staged[i] = make_float4(p.x, p.y, p.z, 0);
  }
  __syncthreads();
  return staged;
}

// Offers `select` those of the 1024 points from `first` on that may be among the K nearest. Each lane
// computes 32 distances and takes their minimum. The K-th smallest of those minima is an upper bound on the
// K-th nearest distance, and usually few more than K points are within it.
// @tparam Select A WarpSelect.
template <class Select>
__device__ void offerTile(const Args& args, const float4* points, int first, int length, Point query,
                          Select& select) {
  const auto distanceTo = [&](int step) {
    return squaredDistance(position(points[first + (step * kWarp) + laneId()]), query);
  };
  unsigned bits[kWarp];
  unsigned nearest = ~0U;
#pragma unroll
  for (int run = 0; run < kWarp; run += kUnroll) {
    if (first + (run * kWarp) >= length) break;
#pragma unroll
    for (int step = run; step < run + kUnroll; ++step)
      nearest = min(nearest, bits[step] = __float_as_uint(distanceTo(step)));
  }
  unsigned limit = select.worst() >> 32;
  if (args.neighbours <= kWarp)
    limit = min(limit, __shfl_sync(kAllLanes, sortDescending(nearest), kWarp - args.neighbours));

  unsigned pending = 0;
#pragma unroll
  for (int run = 0; run < kWarp; run += kUnroll) {
    if (first + (run * kWarp) >= length) break;
#pragma unroll
    for (int step = run; step < run + kUnroll; ++step) {
      if (bits[step] <= limit) pending |= 1U << step;
    }
  }
  while (__any_sync(kAllLanes, pending != 0)) {
    const bool has = pending != 0;
    const int step = has ? popLane(pending) : 0;
    const int index = first + (step * kWarp) + laneId();
    select.offer(args.key(distanceTo(step), has && index < length ? index : -1));
    // Among duplicates every point is within the bound, but the later ones lose the tie and can be skipped.
    if (args.key(__uint_as_float(nearest), index) >= select.worst()) pending = 0;
  }
}

// @tparam KeysPerLane The keys that each lane holds, so that one pass selects up to 32 * KeysPerLane.
template <int KeysPerLane>
__global__ void __launch_bounds__(kThreads, KeysPerLane == 1 ? 3 : 2)
    knnWarpScanKernel(Args args, int queriesPerBlock, int maxLength) {
  const Share share(args, queriesPerBlock, maxLength);
  if (share.isEmpty()) return;
  const int length = args.points.length(share.cloud);
  const float4* points = stageCloud(args.points, share.cloud);
  const int queriesEnd = args.queries.firstRow(share.cloud) + args.queries.length(share.cloud);
  for (int row = share.firstRow + uniformWarpId(); row < share.endRow; row += kWarps) {
    const Point query = args.queries.points[row];
    searchRowByWarp<KeysPerLane>(args, row, row < queriesEnd, [&](auto& select) {
      for (int tile = 0; tile < length; tile += kWarp * kWarp)
        offerTile(args, points, tile, length, query, select);
    });
  }
}

// @tparam Count The number of neighbours in each thread's registers, which is at least K.
template <int Count>
__global__ void __launch_bounds__(kThreads) knnThreadScanKernel(Args args, int maxLength) {
  const Share share(args, kThreads, maxLength);
  if (share.isEmpty()) return;
  const float4* points = stageCloud(args.points, share.cloud);
  const int row = share.firstRow + threadIdx.x;
  if (row >= share.endRow) return;
  const Point query = args.queries.points[row];
  const int length = args.candidates(row);
  FewNearest<Count> nearest;
#pragma unroll 8
  for (int i = 0; i < length; ++i) nearest.offer(squaredDistance(position(points[i]), query), i);
  nearest.store(args, row);
}

// A padded batch is either scanned or indexed. In a packed one, each cloud's length decides on the GPU.
struct Plan {
  int maxScanned;  // the length of the longest cloud that is scanned, or 0 if none is
  bool scansByThread;
  int queriesPerBlock;
  SpatialIndex index;
  int smCount;
  bool usesPackets;
  Packets packets;

  bool needsIndex(const Args& args) const { return maxScanned < args.points.count; }

  KsStatus make(const Args& args, WorkspaceAllocator& allocator) {
    DeviceLimits limits;
    KS_TRY(deviceLimits(&limits));
    const int count = args.points.count;
    smCount = limits.smCount;
    const Methods methods(args, count, limits);
    const int scannedBesideIndex = args.points.isPacked() ? std::min(count, kMaxPackedScanned) : 0;
    const bool mayUseIndex = methods.mayUseIndex() && scannedBesideIndex < count;
    maxScanned = mayUseIndex && methods.fastest() != methods.fastestScan() ? scannedBesideIndex : count;
    scansByThread = Methods(args, maxScanned, limits).fastestScan() == Method::ThreadScan;
    usesPackets = methods.mayUsePackets() && methods.fastestIndexed() == Method::Packets;
    // Every block copies the whole cloud, so use the fewest blocks that still give each SM 64 warps.
    queriesPerBlock = scansByThread
                          ? kThreads
                          : kWarps * std::clamp(divideUp(args.rows() / smCount, 64), 1, kMaxQueriesPerWarp);
    if (!mayUseIndex) return kOk;
    index.allocate(allocator, args.points, scannedBesideIndex);
    if (methods.mayUsePackets()) packets.allocate(allocator, args);
    return kOk;
  }

  KsStatus scan(const Args& args, cudaStream_t stream) const {
    const int blocks = args.queries.tiles(queriesPerBlock);
    const std::size_t sharedBytes = stagedBytes(maxScanned);
    if (scansByThread) {
      const auto kernel = args.neighbours == 1   ? knnThreadScanKernel<1>
                          : args.neighbours <= 3 ? knnThreadScanKernel<3>
                                                 : knnThreadScanKernel<kMaxNeighboursPerThread>;
      kernel<<<blocks, kThreads, sharedBytes, stream>>>(args, maxScanned);
    } else {
      withKeysPerLane(args.neighbours, [&](auto keysPerLane) {
        knnWarpScanKernel<decltype(keysPerLane)::value>
            <<<blocks, kThreads, sharedBytes, stream>>>(args, queriesPerBlock, maxScanned);
      });
    }
    return launchStatus();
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
  if (plan.maxScanned > 0) KS_TRY(plan.scan(args, stream));
  if (!plan.needsIndex(args)) return kOk;
  KS_TRY(plan.index.build(args.points, {}, stream));
  if (plan.usesPackets) return plan.packets.search(args, plan.index, plan.smCount, stream);
  return launchIndexSearch(args, plan.index, stream);
}

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::knn
