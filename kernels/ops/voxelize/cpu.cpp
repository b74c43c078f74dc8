// One thread takes a cloud's points in order, and finds their voxels in a hash table. All threads then share
// the voxels, to copy the features.
#include <algorithm>

#include "kernels/ops/voxelize/launchers.h"

namespace ks::voxelize {
namespace {

// A slot holds a voxel's number, or -1. The table is at most half full, so a probe always ends.
unsigned slotsPerCloud(const Args& args) { return 2U * std::min(args.points.count, args.maxVoxels); }

std::size_t tableSlots(const Args& args) { return std::size_t{slotsPerCloud(args)} * args.points.batch; }

void assignPoints(const Args& args, int cloud, int* table) {
  const unsigned slots = slotsPerCloud(args);
  const int firstVoxel = cloud * args.maxVoxels;
  Cell* cells = args.coordinates + firstVoxel;
  int* counts = args.counts + firstVoxel;
  int* indices = args.indices + (firstVoxel * args.maxPoints);
  int* pointVoxels = args.pointVoxels + (cloud * args.points.count);
  std::fill_n(table, slots, -1);
  std::fill_n(indices, args.maxVoxels * args.maxPoints, -1);
  std::fill_n(pointVoxels, args.points.count, -1);
  int used = 0;
  for (int i = 0, length = args.points.length(cloud); i < length; ++i) {
    const Cell cell = args.cellOf(args.points.cloud(cloud)[i]);
    if (!cell.exists()) continue;
    unsigned slot = slotOf(cell.hash(), slots);
    while (table[slot] >= 0 && cells[table[slot]] != cell) slot = slot + 1 == slots ? 0 : slot + 1;
    if (table[slot] < 0) {
      if (used == args.maxVoxels) continue;
      cells[used] = cell;
      counts[used] = 0;
      table[slot] = used++;
    }
    const int voxel = pointVoxels[i] = table[slot];
    if (counts[voxel] < args.maxPoints) indices[(voxel * args.maxPoints) + counts[voxel]++] = i;
  }
  args.voxelCounts[cloud] = used;
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  *bytes = sizeof(int) * tableSlots(args);
  return kOk;
}

KsStatus launch(const KsCall* call) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  int* tables = nullptr;
  KS_TRY(workspaceOf(*call, tableSlots(args), &tables));
#pragma omp parallel for schedule(dynamic) if (args.points.batch > 1)
  for (int cloud = 0; cloud < args.points.batch; ++cloud)
    assignPoints(args, cloud, tables + (std::size_t{slotsPerCloud(args)} * cloud));

  const std::size_t voxelElements = static_cast<std::size_t>(args.maxPoints) * args.channels;
#pragma omp parallel for
  for (int voxelRow = 0; voxelRow < args.voxelRows(); ++voxelRow) {
    std::fill_n(args.voxels + (voxelElements * voxelRow), voxelElements, 0.0F);
    for (int channel = 0; channel < args.channels; ++channel) args.gatherChannel(voxelRow, channel);
  }
  return kOk;
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, workspaceSize, launch};

}  // namespace ks::voxelize
