// The tuned variant. The op is bound by its stores, so a block reads each index once, and then only copies.
#include "kernels/common/row_tiles.cuh"
#include "kernels/ops/group_points/launchers.h"

namespace ks::group_points {
namespace {

// With fewer than this to a multiprocessor, latency is all, and a thread for each element has the least.
constexpr std::int64_t kMinTileElementsPerSm = 4096;

template <int Width, bool Centred>
__global__ void __launch_bounds__(kTileThreads) groupPointsForwardKernel(Args args, RowTiles tiles) {
  __shared__ int sources[kMaxTileRows];
  __shared__ float centres[Centred ? kMaxTileRows : 1][3];

  const int first = blockIdx.x * tiles.rows;
  const int count = min(tiles.rows, args.rows - first);
  for (int row = threadIdx.x; row < count; row += kTileThreads) {
    const int source = args.source(first + row);
    if constexpr (Centred) {
      for (int axis = 0; axis < 3; ++axis) centres[row][axis] = __ldg(args.centreOf(first + row) + axis);
    }
    sources[row] = source;
  }
  __syncthreads();

  tiles.fill<Width>(
      args.grouped + static_cast<std::size_t>(first) * args.channels, count, [&](int row, int vector) {
        const int source = sources[row];
        // Always loaded, so that no branch keeps the loads apart.
        Vector<Width> value = loadReadOnly<Width>(args.featuresOf(max(source, 0)) + vector * Width);
#pragma unroll
        for (int i = 0; i < Width; ++i) {
          const int channel = vector * Width + i;
          if (Centred && i < 3)
            value.data[i] = channel < 3 ? value.data[i] - centres[row][min(channel, 2)] : value.data[i];
          value.data[i] = source < 0 ? 0 : value.data[i];
        }
        return value;
      });
}

template <int Width>
KsStatus launchTiles(const Args& args, cudaStream_t stream) {
  RowTiles tiles{};
  KS_TRY(tiles.plan<Width>(args.rows, args.channels));
  const auto kernel = args.centres != nullptr ? groupPointsForwardKernel<Width, true>
                                              : groupPointsForwardKernel<Width, false>;
  kernel<<<divideUp(args.rows, tiles.rows), kTileThreads, 0, stream>>>(args, tiles);
  return launchStatus();
}

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  if (static_cast<std::int64_t>(args.rows) * args.channels <= kMinTileElementsPerSm * limits.smCount)
    return kCudaBasicKernel.launch(call);
  if (canVectorise<4>(args.channels, args.features, args.grouped))
    return launchTiles<4>(args, streamOf(*call));
  return launchTiles<1>(args, streamOf(*call));
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::group_points
