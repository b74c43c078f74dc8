// The tuned voxelization, which is a counting sort of the points by voxel.
//
// The hash table gives each cell's first point and its number of points. Two prefix sums over the first
// points then give each voxel its number, and a segment of a list. Each point goes to its segment in the
// order of its arrival at the table, which varies. Its slot in the voxel is the number of lower indices in
// the segment, which does not. In a long segment, a warp or a block selects the K lowest instead
// (warp_select.cuh).
//
//   voxelizeTileSumsKernel    block: 1024 points of one cloud    thread: one point
//   voxelizeCloudSumsKernel   block: one cloud                   thread: every 1024th tile
//   VoxelizePlace             thread: one point
//   voxelizeRankKernel        thread: one entry of the list      warp or block: a long segment that it begins
#include "kernels/common/warp_select.cuh"
#include "kernels/ops/voxelize/cuda_steps.cuh"

namespace ks::voxelize {
namespace {

constexpr int kRankThreads = 256;
// The longest segment in which each point counts the lower ones.
constexpr int kMaxCounted = 64;
static_assert(kMaxCounted >= kWarp, "at most one long segment may begin among a warp's entries");
// The longest segment that one warp selects from. A block takes a longer one.
constexpr int kMaxForWarp = 2048;
static_assert(kMaxForWarp >= kRankThreads, "at most one such segment may begin among a block's entries");
// The loads that a lane has in flight while it selects.
constexpr int kInFlight = 16;

/// The voxels before some point, and the points in those voxels.
struct alignas(8) Sums {
  int voxels;
  int points;
};

/// A voxel's entries of the list.
struct Segment {
  int voxel;  ///< in its cloud; -1 if there is none, or it is dropped
  int begin;
  int length;
};

struct Scratch {
  CellTable table;
  int tilesPerCloud;
  Sums* inTile;      ///< for each row that is a cell's first, from the start of its tile
  Sums* tiles;       ///< each tile's totals, and after the second kernel those of the cloud's tiles before it
  int* listLengths;  ///< for each cloud
  int* list;         ///< indices of points. A cloud's entries begin at its first row.

  void allocate(WorkspaceAllocator& allocator, const Args& args) {
    table.allocate(allocator, args);
    tilesPerCloud = divideUp(args.points.count, kBlockScanThreads);
    inTile = allocator.take<Sums>(args.rows());
    tiles = allocator.take<Sums>(args.points.batch * tilesPerCloud);
    listLengths = allocator.take<int>(args.points.batch);
    list = allocator.take<int>(args.rows());
  }

  /// The segment of a point's cell, even if its voxel is dropped.
  __device__ Segment segmentOf(const Args& args, int cloud, int row) const {
    const auto [firstRow, points] = table.occupancyOf(args, row);
    if (firstRow < 0) return {-1, 0, 0};
    const int start = cloud * args.points.count;
    const Sums ofTile = tiles[(cloud * tilesPerCloud) + ((firstRow - start) / kBlockScanThreads)];
    const Sums within = inTile[firstRow];
    const int voxel = ofTile.voxels + within.voxels;
    return {voxel < args.maxVoxels ? voxel : -1, start + ofTile.points + within.points, points};
  }
};

// The sums start from `total`, and the block's are added to that.
__device__ Sums blockExclusiveSums(Sums value, Sums& total) {
  const PrefixSum voxels = blockExclusiveSum(value.voxels), points = blockExclusiveSum(value.points);
  const Sums before{total.voxels + voxels.before, total.points + points.before};
  total = {total.voxels + voxels.total, total.points + points.total};
  return before;
}

__global__ void __launch_bounds__(kBlockScanThreads) voxelizeTileSumsKernel(Args args, Scratch scratch) {
  const int index = ((blockIdx.x % scratch.tilesPerCloud) * kBlockScanThreads) + threadIdx.x;
  const int row = ((blockIdx.x / scratch.tilesPerCloud) * args.points.count) + index;
  Sums own{};
  if (index < args.points.count) {
    const auto cell = scratch.table.occupancyOf(args, row);
    if (cell.firstRow == row) own = {1, cell.points};
  }
  Sums total{};
  const Sums before = blockExclusiveSums(own, total);
  if (own.voxels != 0) scratch.inTile[row] = before;
  if (threadIdx.x == 0) scratch.tiles[blockIdx.x] = total;
}

__global__ void __launch_bounds__(kBlockScanThreads) voxelizeCloudSumsKernel(Args args, Scratch scratch) {
  Sums* tiles = scratch.tiles + (blockIdx.x * scratch.tilesPerCloud);
  Sums total{};
  for (int first = 0; first < scratch.tilesPerCloud; first += kBlockScanThreads) {
    const int tile = first + threadIdx.x;
    const Sums before = blockExclusiveSums(tile < scratch.tilesPerCloud ? tiles[tile] : Sums{}, total);
    if (tile < scratch.tilesPerCloud) tiles[tile] = before;
  }
  if (threadIdx.x != 0) return;
  args.voxelCounts[blockIdx.x] = min(total.voxels, args.maxVoxels);
  scratch.listLengths[blockIdx.x] = total.points;
}

struct VoxelizePlace {
  Args args;
  Scratch scratch;

  __device__ void operator()(int row, int /*channel*/, std::size_t /*element*/) const {
    const int cloud = row / args.points.count;
    const Segment segment = scratch.segmentOf(args, cloud, row);
    args.pointVoxels[row] = segment.voxel;
    if (segment.length == 0) return;
    const int arrival = scratch.table.entries[row].arrival;
    scratch.list[segment.begin + arrival] = row - (cloud * args.points.count);
    if (arrival == 0 && segment.voxel >= 0)
      describeVoxel(args, (cloud * args.maxVoxels) + segment.voxel, row, segment.length);
  }
};

// Writes the lowest indices of a segment to a voxel, in ascending order. Each pass over it selects 32.
// @tparam Warps The warps that divide the segment and must all call this: one, or the whole block's.
template <int Warps>
__device__ void selectLowest(const Args& args, int voxelRow, const int* entries, int length) {
  const int count = min(length, args.maxPoints);
  const int warp = warpId() % Warps;
  unsigned lowest = 0;  // of those that no pass has taken
  for (int slot = 0; slot < count; slot += kWarp) {
    const int wanted = min(count - slot, kWarp);
    WarpSelect<unsigned, 1> select(wanted, 0);
    for (int first = warp * kInFlight * kWarp; first < length; first += Warps * kInFlight * kWarp) {
      unsigned keys[kInFlight];
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        const int entry = first + (i * kWarp) + laneId();
        keys[i] = entry < length ? entries[entry] : kNoKey<unsigned>;
      }
      unsigned least = kNoKey<unsigned>;
#pragma unroll
      for (unsigned& key : keys) {
        if (key < lowest) key = kNoKey<unsigned>;
        least = min(least, key);
      }
      // Points arrive roughly in order, so most of a long segment ends here.
      if (!__any_sync(kAllLanes, least < select.worst())) continue;
#pragma unroll
      for (const unsigned key : keys) select.offer(key);
    }
    if constexpr (Warps > 1) {
      __shared__ unsigned selected[Warps][kWarp];
      selected[warp][laneId()] = select.held(0);
      __syncthreads();
      for (int other = 1; other < Warps; ++other) select.offer(selected[(warp + other) % Warps][laneId()]);
      __syncthreads();
    }
    if (warp == 0 && laneId() < wanted)
      args.indices[(voxelRow * args.maxPoints) + slot + laneId()] = select.held(0);
    lowest = select.worst() + 1;
  }
}

__global__ void __launch_bounds__(kRankThreads) voxelizeRankKernel(Args args, Scratch scratch) {
  const int entry = (blockIdx.x * kRankThreads) + threadIdx.x;
  const int cloud = entry / args.points.count;
  const int start = cloud * args.points.count;
  const bool isListed = entry < args.rows() && entry - start < scratch.listLengths[cloud];
  const int index = isListed ? scratch.list[entry] : 0;
  const Segment segment = isListed ? scratch.segmentOf(args, cloud, start + index) : Segment{-1, 0, 0};
  const int voxelRow = segment.voxel < 0 ? -1 : (cloud * args.maxVoxels) + segment.voxel;

  if (voxelRow >= 0 && segment.length <= kMaxCounted) {
    int lower = 0;
    for (int i = 0; i < segment.length; ++i) lower += scratch.list[segment.begin + i] < index ? 1 : 0;
    if (lower < args.maxPoints) args.indices[(voxelRow * args.maxPoints) + lower] = index;
  }
  const bool begins = voxelRow >= 0 && entry == segment.begin;
  const unsigned forWarp =
      __ballot_sync(kAllLanes, begins && segment.length > kMaxCounted && segment.length <= kMaxForWarp);
  if (forWarp != 0) {
    const auto ofThatLane = [&](int value) { return __shfl_sync(kAllLanes, value, __ffs(forWarp) - 1); };
    const int longRow = ofThatLane(voxelRow);
    const int begin = ofThatLane(segment.begin);
    selectLowest<1>(args, longRow, scratch.list + begin, ofThatLane(segment.length));
  }
  __shared__ Segment longest;
  const bool forBlock = begins && segment.length > kMaxForWarp;
  if (forBlock) longest = {voxelRow, segment.begin, segment.length};
  if (__syncthreads_or(forBlock))
    selectLowest<kRankThreads / kWarp>(args, longest.voxel, scratch.list + longest.begin, longest.length);
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Args args;
  KS_TRY(unpack(*call, &args));
  WorkspaceAllocator allocator(nullptr);
  Scratch().allocate(allocator, args);
  *bytes = allocator.used();
  return kOk;
}

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  WorkspaceAllocator allocator(call->workspace);
  Scratch scratch;
  scratch.allocate(allocator, args);
  KS_TRY(allocator.fits(*call));
  const cudaStream_t stream = streamOf(*call);
  const int batch = args.points.batch;
  KS_TRY(scratch.table.build(args, stream));
  voxelizeTileSumsKernel<<<batch * scratch.tilesPerCloud, kBlockScanThreads, 0, stream>>>(args, scratch);
  voxelizeCloudSumsKernel<<<batch, kBlockScanThreads, 0, stream>>>(args, scratch);
  KS_TRY(forEachElement(args.rows(), 1, stream, VoxelizePlace{args, scratch}));
  voxelizeRankKernel<<<divideUp(args.rows(), kRankThreads), kRankThreads, 0, stream>>>(args, scratch);
  return gatherVoxels(args, stream);
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::voxelize
