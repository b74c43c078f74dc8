#include "kernels/ops/voxelize/cuda_steps.cuh"

#include <algorithm>

namespace ks::voxelize {
namespace {

// The insertion waits for its atomics most of the time, so the same kernel clears `indices`. A thread
// clears at most so many of them.
constexpr std::size_t kMaxCleared = 64;
constexpr int kGatherThreads = 256;

// Once a slot is claimed, only points of the same cell replace the one that it names. So its cell never
// changes, and a probe can compare with whichever point it finds there.
struct VoxelizeInsert {
  Args args;
  CellTable table;
  int threads;

  __host__ __device__ std::size_t slots() const {
    return static_cast<std::size_t>(args.voxelRows()) * args.maxPoints;
  }

  __device__ void operator()(int thread, int /*channel*/, std::size_t /*element*/) const {
    for (std::size_t i = thread; i < slots(); i += threads) args.indices[i] = -1;
    if (thread < args.rows()) insert(thread);
  }

  __device__ void insert(int row) const {
    const int count = args.points.count;
    const int cloud = row / count;
    const int index = row - (cloud * count);
    const Cell cell = index < args.points.length(cloud) ? args.cellOf(args.points.points[row]) : Cell::none();
    if (!cell.exists()) {
      table.entries[row] = {-1, 0};
      return;
    }
    // The first of a warp's points in a cell inserts them all, so that a crowded cell takes few atomics.
    const unsigned active = __activemask();
    const unsigned peers = lanesInCell(active, cloud, cell);
    const int first = __ffs(peers) - 1;
    CellTable::Entry entry{};
    if (laneId() == first) entry = insertCell(cloud, index, cell, __popc(peers));
    table.entries[row] = {__shfl_sync(active, entry.slot, first),
                          __shfl_sync(active, entry.arrival, first) + lanesBefore(peers)};
  }

  // The lanes that insert their points together with this one. A match is slow, so there is only one, on the
  // first slot that a cell probes. A lane whose cell merely collides with the first lane's is left alone.
  __device__ unsigned lanesInCell(unsigned active, int cloud, Cell cell) const {
    const unsigned size = 2U * args.points.count;
    const unsigned matches = __match_any_sync(active, (size * cloud) + slotOf(cell.hash(), size));
    const auto ofFirst = [&](int value) { return __shfl_sync(active, value, __ffs(matches) - 1); };
    const bool collides = cell != Cell{ofFirst(cell.z), ofFirst(cell.y), ofFirst(cell.x)};
    const unsigned colliding = __ballot_sync(active, collides);
    return collides ? 1U << laneId() : matches & ~colliding;
  }

  // Counts `added` points of a cell, of which `index` is the lowest, and returns that one's entry.
  //
  // The kernel lasts as long as the longest sequence of probes, and the clusters of linear probing would make
  // that several times longer. So the probes follow a linear congruential generator, whose full period
  // reaches every slot.
  __device__ CellTable::Entry insertCell(int cloud, int index, Cell cell, int added) const {
    const int count = args.points.count;
    const unsigned size = 2U * count;
    for (unsigned hash = cell.hash();; hash = (hash * 0x2C9277B5U) + 0xAC564B05U) {
      const int at = (size * cloud) + slotOf(hash, size);
      CellTable::Slot& slot = table.slots[at];
      if (const int held = atomicCAS(&slot.firstFromEnd, 0, count - index); held != 0) {
        if (args.cellOf(args.points.cloud(cloud)[count - held]) != cell) continue;
        if (count - index > held) atomicMax(&slot.firstFromEnd, count - index);
      }
      return {at, atomicAdd(&slot.points, added)};
    }
  }
};

// A block clears its voxels just before it fills them, so that the scattered stores find their lines in L2.
__global__ void __launch_bounds__(kGatherThreads) voxelizeGatherKernel(Args args, int voxelsPerBlock) {
  const int first = blockIdx.x * voxelsPerBlock;
  const int voxels = min(voxelsPerBlock, args.voxelRows() - first);
  const std::size_t perVoxel = static_cast<std::size_t>(args.maxPoints) * args.channels;
  float* own = args.voxels + (first * perVoxel);
  for (std::size_t i = threadIdx.x; i < voxels * perVoxel; i += kGatherThreads) own[i] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < voxels * args.channels; i += kGatherThreads)
    args.gatherChannel(first + (i / args.channels), i % args.channels);
}

}  // namespace

KsStatus CellTable::build(const Args& args, cudaStream_t stream) const {
  KS_TRY(status(cudaMemsetAsync(slots, 0, sizeof(Slot) * 2 * args.rows(), stream)));
  VoxelizeInsert insert{args, *this, 0};
  insert.threads =
      static_cast<int>(std::clamp<std::size_t>(insert.slots() / kMaxCleared, args.rows(), kMaxRows));
  return forEachElement(insert.threads, 1, stream, insert);
}

KsStatus gatherVoxels(const Args& args, cudaStream_t stream) {
  const int voxelsPerBlock = std::max(kGatherThreads / args.channels, 1);
  voxelizeGatherKernel<<<divideUp(args.voxelRows(), voxelsPerBlock), kGatherThreads, 0, stream>>>(
      args, voxelsPerBlock);
  return launchStatus();
}

}  // namespace ks::voxelize
