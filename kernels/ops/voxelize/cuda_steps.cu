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
    const Point* points = args.points.cloud(cloud);
    const Cell cell = index < args.points.length(cloud) ? args.cellOf(points[index]) : Cell::none();
    if (!cell.exists()) {
      table.entries[row] = {-1, 0};
      return;
    }
    const unsigned size = 2U * count;
    CellTable::Slot* slots = table.slots + (size * cloud);
    unsigned slot = cell.firstSlot(size);
    for (;; slot = slot + 1 == size ? 0 : slot + 1) {
      const int held = atomicCAS(&slots[slot].firstFromEnd, 0, count - index);
      if (held == 0) break;
      if (args.cellOf(points[count - held]) != cell) continue;
      if (count - index > held) atomicMax(&slots[slot].firstFromEnd, count - index);
      break;
    }
    table.entries[row] = {static_cast<int>((size * cloud) + slot), atomicAdd(&slots[slot].points, 1)};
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
