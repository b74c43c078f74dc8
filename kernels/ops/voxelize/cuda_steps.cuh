// The steps that both CUDA variants take: a hash table finds each cell's first point and counts its points, a
// prefix sum over those first points numbers the voxels, and a gather fills them.
#pragma once

#include "kernels/common/block_scan.cuh"
#include "kernels/common/each_element.cuh"
#include "kernels/ops/voxelize/launchers.h"

namespace ks::voxelize {

/// A hash table of each cloud's cells, with twice as many slots as points. A slot holds no key: its cell is
/// that of the point that it names. So its size does not depend on the grid's. Atomics decide which slot a
/// cell gets, and the order of arrival, so no result may depend on those.
struct CellTable {
  struct alignas(8) Slot {
    int firstFromEnd;  ///< the cloud's size less the lowest index of a point in the cell, or 0 if it is empty
    int points;
  };
  struct alignas(8) Entry {
    int slot;     ///< -1 for padding, and outside the grid
    int arrival;  ///< how many of the cell's points were counted before this one
  };
  /// A point's cell, as the finished table has it. Outside the grid, `firstRow` is -1 and `points` is 0.
  struct Occupancy {
    int firstRow;
    int points;
  };

  Slot* slots;
  Entry* entries;  ///< one for each row

  void allocate(WorkspaceAllocator& allocator, const Args& args) {
    slots = allocator.take<Slot>(std::size_t{2} * args.rows());
    entries = allocator.take<Entry>(args.rows());
  }
  /// Also clears `indices` to -1.
  KsStatus build(const Args& args, cudaStream_t stream) const;

  __device__ Occupancy occupancyOf(const Args& args, int row) const {
    if (entries[row].slot < 0) return {-1, 0};
    const Slot slot = slots[entries[row].slot];
    return {(((row / args.points.count) + 1) * args.points.count) - slot.firstFromEnd, slot.points};
  }
};

/// Queues the clearing of `voxels`, and Args::gatherChannel for all of them.
KsStatus gatherVoxels(const Args& args, cudaStream_t stream);

/// Writes the cell and the count of a voxel that is kept. `row` is one of its `points`.
__device__ inline void describeVoxel(const Args& args, int voxelRow, int row, int points) {
  args.coordinates[voxelRow] = args.cellOf(args.points.points[row]);
  args.counts[voxelRow] = min(points, args.maxPoints);
}

}  // namespace ks::voxelize
