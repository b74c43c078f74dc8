// The tuned interpolation: knn's search for three neighbours (knn/cuda.cu), and then one kernel that blends.
//
// A block first computes the weights of each of its queries once, and keeps them in shared memory with the
// neighbours' indices. The store loop (row_tiles.cuh) then gathers three rows of features for each query.
//
//   block   a tile of up to 512 consecutive queries
//   warp    32 consecutive vectors of the output at a time, so its stores are coalesced
//   lane    first, the weights of every 256th query; then every 256th vector of Width channels
//
// Alignment: `withRowWidth` chooses Width > 1 only if the rows of the features and of the output are aligned
// for it.
#include "kernels/common/row_tiles.cuh"
#include "kernels/ops/three_interpolate/launchers.h"

namespace ks::three_interpolate {
namespace {

// @tparam Width The number of elements in one vector access.
template <int Width, class T>
__global__ void __launch_bounds__(kTileThreads) threeInterpolateForwardKernel(Args<T> args, RowTiles tiles) {
  __shared__ Blend blends[kMaxTileRows];

  const int first = blockIdx.x * tiles.rows;
  const int count = min(tiles.rows, args.search.rows() - first);
  for (int row = threadIdx.x; row < count; row += kTileThreads) {
    args.weigh(first + row);
    blends[row] = args.blend(first + row);
  }
  __syncthreads();

  T* tile = args.interpolated + (static_cast<std::size_t>(first) * args.channels);
  tiles.fill<Width>(tile, count, [&](int row, int vector) {
    const Blend blend = blends[row];
    const auto load = [&](int i) {
      return loadReadOnly<Width>(args.featuresOf(blend.source[i]) + (vector * Width));
    };
    const Vector<Width, T> a = load(0), b = load(1), c = load(2);
    Vector<Width, T> value;
#pragma unroll
    for (int i = 0; i < Width; ++i)
      value.data[i] = narrow<T>(blend.of(widen(a.data[i]), widen(b.data[i]), widen(c.data[i])));
    return value;
  });
}

template <int Width, class T>
KsStatus launchTiles(const Args<T>& args, cudaStream_t stream) {
  RowTiles tiles{};
  KS_TRY(tiles.plan<Width>(args.search.rows(), args.channels, /*iterations=*/2));
  threeInterpolateForwardKernel<Width>
      <<<divideUp(args.search.rows(), tiles.rows), kTileThreads, 0, stream>>>(args, tiles);
  return launchStatus();
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  return withArgs(*call, [&](const auto& args) { return knn::searchWorkspaceSize(args.search, bytes); });
}

KsStatus launch(const KsCall* call) {
  return withArgs(*call, [&](const auto& args) {
    KS_TRY(knn::search(args.search, *call));
    return withRowWidth(args.channels, args.features, args.interpolated, [&](auto width) {
      return launchTiles<decltype(width)::value>(args, streamOf(*call));
    });
  });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::three_interpolate
