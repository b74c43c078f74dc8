// The tuned grouping, which is a gather of rows and is bound by the bandwidth of its stores.
//
// A block first resolves the index and the centre of each of its rows once, into shared memory. The copy loop
// (row_tiles.cuh) then has no 64-bit index loads or divisions left in it.
//
//   block   a tile of up to 512 consecutive output rows
//   warp    32 consecutive vectors of the tile at a time, so its stores are coalesced
//   lane    first, the index of every 256th row; then every 256th vector of Width channels
//
// Alignment: `withRowWidth` chooses Width > 1 only if the rows of the features and of the output are aligned
// for it.
#include "kernels/common/row_tiles.cuh"
#include "kernels/ops/group_points/launchers.h"

namespace ks::group_points {
namespace {

// With no more elements per SM than this, the op is bound by latency, and the textbook kernel has the lowest.
constexpr std::int64_t kMinTileElementsPerSm = 4096;

// It selects whole registers, so that 16-bit elements are not unpacked.
template <int Width, class T>
__device__ Vector<Width, T> zeroedIf(bool condition, Vector<Width, T> value) {
  BitsOfSize<sizeof value> bits;
  memcpy(&bits, &value, sizeof bits);
  if (condition) bits = {};
  memcpy(&value, &bits, sizeof bits);
  return value;
}

// @tparam Width The number of elements in one vector access.
// @tparam Centred Whether the group's centre is subtracted from the first three channels.
template <int Width, bool Centred, class T>
__global__ void __launch_bounds__(kTileThreads) groupPointsForwardKernel(Args<T> args, RowTiles tiles) {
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
      args.grouped + (static_cast<std::size_t>(first) * args.channels), count, [&](int row, int vector) {
        const int source = sources[row];
        // The load is unconditional, because a branch would stop the compiler from batching a thread's loads.
        Vector<Width, T> value = loadReadOnly<Width>(args.featuresOf(max(source, 0)) + (vector * Width));
        if constexpr (Centred) {
#pragma unroll
          for (int i = 0; i < Width && i < 3; ++i) {
            const int channel = (vector * Width) + i;
            value.data[i] =
                channel < 3 ? narrow<T>(widen(value.data[i]) - centres[row][min(channel, 2)]) : value.data[i];
          }
        }
        return zeroedIf(source < 0, value);
      });
}

template <int Width, class T>
KsStatus launchTiles(const Args<T>& args, cudaStream_t stream) {
  RowTiles tiles{};
  KS_TRY(tiles.plan<Width>(args.rows, args.channels, /*iterations=*/Width == 1 ? 2 : 1));
  const auto kernel = args.centres != nullptr ? groupPointsForwardKernel<Width, true, T>
                                              : groupPointsForwardKernel<Width, false, T>;
  kernel<<<divideUp(args.rows, tiles.rows), kTileThreads, 0, stream>>>(args, tiles);
  return launchStatus();
}

KsStatus launch(const KsCall* call) {
  return withArgs(*call, [&](const auto& args) {
    DeviceLimits limits;
    KS_TRY(deviceLimits(&limits));
    if (static_cast<std::int64_t>(args.rows) * args.channels <= kMinTileElementsPerSm * limits.smCount)
      return kCudaBasicKernel.launch(call);
    return withRowWidth(args.channels, args.features, args.grouped, [&](auto width) {
      return launchTiles<decltype(width)::value>(args, streamOf(*call));
    });
  });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::group_points
