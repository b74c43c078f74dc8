#include "kernels/ops/voxelize/cuda_steps.cuh"

namespace ks::voxelize {
namespace {

// Once a slot is claimed, only points of the same cell replace the one that it names. So its cell never
// changes, and a probe can compare with whichever point it finds there.
struct VoxelizeInsert {
  Args args;
  CellTable table;

  __device__ void operator()(int row, int /*channel*/, std::size_t /*element*/) const {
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

struct VoxelizeGather {
  Args args;

  __device__ void operator()(int voxelRow, int channel, std::size_t /*element*/) const {
    args.gatherChannel(voxelRow, channel);
  }
};

}  // namespace

KsStatus CellTable::build(const Args& args, cudaStream_t stream) const {
  KS_TRY(status(cudaMemsetAsync(slots, 0, sizeof(Slot) * 2 * args.rows(), stream)));
  return forEachElement(args.rows(), 1, stream, VoxelizeInsert{args, *this});
}

KsStatus clearVoxels(const Args& args, cudaStream_t stream) {
  const std::size_t slots = static_cast<std::size_t>(args.voxelRows()) * args.maxPoints;
  KS_TRY(status(cudaMemsetAsync(args.voxels, 0, sizeof(float) * slots * args.channels, stream)));
  return status(cudaMemsetAsync(args.indices, 0xff, sizeof(int) * slots, stream));
}

KsStatus gatherVoxels(const Args& args, cudaStream_t stream) {
  return forEachElement(args.voxelRows(), args.channels, stream, VoxelizeGather{args});
}

}  // namespace ks::voxelize
