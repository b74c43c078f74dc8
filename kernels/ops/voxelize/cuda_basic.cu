// The textbook kernels. One block walks through a cloud and numbers its voxels. Each point then sorts itself
// into its voxel's list with up to K atomics.
#include "kernels/ops/voxelize/cuda_steps.cuh"

namespace ks::voxelize {
namespace {

// Writes `point_voxels` for the first point of each cell.
__global__ void __launch_bounds__(kBlockScanThreads) voxelizeBasicNumberKernel(Args args, CellTable table) {
  const int cloud = blockIdx.x;
  const int end = (cloud + 1) * args.points.count;
  int voxels = 0;
  for (int tile = cloud * args.points.count; tile < end; tile += kBlockScanThreads) {
    const int row = tile + threadIdx.x;
    const auto cell = row < end ? table.occupancyOf(args, row) : CellTable::Occupancy{-1, 0};
    const PrefixSum firsts = blockExclusiveSum(cell.firstRow == row ? 1 : 0);
    const int voxel = voxels + firsts.before;
    voxels += firsts.total;
    if (cell.firstRow != row) continue;
    args.pointVoxels[row] = voxel < args.maxVoxels ? voxel : -1;
    if (voxel < args.maxVoxels) describeVoxel(args, (cloud * args.maxVoxels) + voxel, row, cell.points);
  }
  if (threadIdx.x == 0) args.voxelCounts[cloud] = min(voxels, args.maxVoxels);
}

// A slot keeps the lower of two indices and passes the higher one on, so slot k ends with the k-th lowest in
// any order of arrival. As an unsigned number, the -1 of an empty slot is the highest.
struct VoxelizeBasicSort {
  Args args;
  CellTable table;

  __device__ void operator()(int row, int /*channel*/, std::size_t /*element*/) const {
    const int firstRow = table.occupancyOf(args, row).firstRow;
    const int voxel = firstRow < 0 ? -1 : args.pointVoxels[firstRow];
    if (row != firstRow) args.pointVoxels[row] = voxel;
    if (voxel < 0) return;
    const int voxelRow = ((row / args.points.count) * args.maxVoxels) + voxel;
    auto* kept = reinterpret_cast<unsigned*>(args.indices + (voxelRow * args.maxPoints));
    unsigned carried = row % args.points.count;
    for (int slot = 0; slot < args.maxPoints && carried != ~0U; ++slot)
      carried = max(carried, atomicMin(kept + slot, carried));
  }
};

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Args args;
  KS_TRY(unpack(*call, &args));
  WorkspaceAllocator allocator(nullptr);
  CellTable().allocate(allocator, args);
  *bytes = allocator.used();
  return kOk;
}

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  WorkspaceAllocator allocator(call->workspace);
  CellTable table;
  table.allocate(allocator, args);
  KS_TRY(allocator.fits(*call));
  const cudaStream_t stream = streamOf(*call);
  KS_TRY(table.build(args, stream));
  voxelizeBasicNumberKernel<<<args.points.batch, kBlockScanThreads, 0, stream>>>(args, table);
  KS_TRY(launchStatus());
  KS_TRY(forEachElement(args.rows(), 1, stream, VoxelizeBasicSort{args, table}));
  return gatherVoxels(args, stream);
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::voxelize
