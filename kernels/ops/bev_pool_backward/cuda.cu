// The tuned backward pass of BEV pooling, which computes both gradients in one kernel without atomics.
//
// Each point gathers the gradient of its cell. The depth's gradient is the dot product of that with the
// pixel's features, and the features' gradient is its sum over the depths, weighted by depth. A group of
// `lanes` lanes keeps one pixel's features and sums in registers while it loops over the depths, so one
// gather serves both results.
//
//   block   a tile of one camera's pixels that is 4 rows high
//   warp    32 / lanes pixels of that tile, column by column. The points of a column mostly share their
//           cells, so one load serves them all
//   lane    up to 5 vectors of one pixel's channels, interleaved with those of the pixel's other lanes
//
// Alignment: `launch` chooses Width = 4 only if the rows of the gradient, the features and their gradient are
// aligned for it.
#include <algorithm>

#include "kernels/common/dense/packed_vector.cuh"
#include "kernels/ops/bev_pool/launchers.h"

namespace ks::bev_pool_backward {
namespace {

constexpr int kWarps = 4;
constexpr int kTileRows = 4;
// The depths whose gathers are in flight together. A fourth would spill registers in float32.
constexpr int kDepthsAtOnce = 3;
constexpr int kPrefetchedDepths = 9;
// A warp holds at most 32 * 5 * Width channels of a pixel. With more, the textbook kernels run instead.
constexpr int kVectorsPerLane = 5;

// `lanes` and `tileRows` are powers of two. An image is `columnTiles` blocks wide and `rowTiles` blocks high.
// @tparam Width The number of elements in one vector access: 4 if the tensors are aligned for it, or else 1.
// @tparam T The element type: float, Half or BFloat16.
template <int Width, class T>
__global__ void __launch_bounds__(kWarps* kWarp, 4)
    bevPoolBackwardKernel(Args<T> args, int lanes, int tileRows, int columnTiles, int rowTiles) {
  const int place = threadIdx.x / lanes;
  const int tileColumns = kWarps * kWarp / lanes / tileRows;
  const int column = ((blockIdx.x % columnTiles) * tileColumns) + (place / tileRows);
  const int row = (((blockIdx.x / columnTiles) % rowTiles) * tileRows) + (place % tileRows);
  const int camera = blockIdx.x / columnTiles / rowTiles;
  // Lanes past the edge stay active for the shuffles.
  const bool valid = column < args.width && row < args.height;
  const int pixel =
      (camera * args.area()) + (min(row, args.height - 1) * args.width) + min(column, args.width - 1);
  const int item = camera / args.cameras;
  const int lane = laneId() % lanes;
  const auto channelOf = [&](int vector) { return ((vector * lanes) + lane) * Width; };

  Vector<Width> features[kVectorsPerLane] = {};
  Vector<Width> sums[kVectorsPerLane] = {};
#pragma unroll
  for (int i = 0; i < kVectorsPerLane; ++i) {
    if (channelOf(i) < args.channels)
      features[i] = loadWidened<Width>(args.features + (pixel * args.channels) + channelOf(i));
  }
  // The next batch's cells and depths are loaded while this one's gathers are in flight.
  struct Batch {
    int cells[kDepthsAtOnce];
    T depths[kDepthsAtOnce];
  };
  const int nearest = args.nearestPointOf(pixel);
  const auto pointAt = [&](int d) { return nearest + (min(d, args.depths - 1) * args.area()); };
  const auto loadBatch = [&](int first) {
    Batch batch;
#pragma unroll
    for (int k = 0; k < kDepthsAtOnce; ++k) {
      batch.cells[k] = __ldg(args.cells + pointAt(first + k));
      batch.depths[k] = args.depth[pointAt(first + k)];
    }
    return batch;
  };
  const T* grid = args.gradient + (item * args.gridCells * args.channels);
  Batch next = loadBatch(0);
  for (int first = 0; first < args.depths; first += kDepthsAtOnce) {
    const Batch batch = next;
    next = loadBatch(first + kDepthsAtOnce);
    if (lane < kDepthsAtOnce) {
      prefetchToL2(args.cells + pointAt(first + kPrefetchedDepths + lane));
      prefetchToL2(args.depth + pointAt(first + kPrefetchedDepths + lane));
    }
    bool kept[kDepthsAtOnce];
    PackedVector<Width, T> gradients[kDepthsAtOnce][kVectorsPerLane];
#pragma unroll
    for (int k = 0; k < kDepthsAtOnce; ++k) {
      kept[k] = first + k < args.depths &&
                static_cast<unsigned>(batch.cells[k]) < static_cast<unsigned>(args.gridCells);
      const T* row = grid + (kept[k] ? batch.cells[k] * args.channels : 0);
#pragma unroll
      for (int i = 0; i < kVectorsPerLane; ++i)
        gradients[k][i].loadIf(kept[k] && channelOf(i) < args.channels, row + channelOf(i));
    }
#pragma unroll
    for (int k = 0; k < kDepthsAtOnce; ++k) {
      const float depth = kept[k] ? widen(batch.depths[k]) : 0;
      float dots[2] = {};
#pragma unroll
      for (int i = 0; i < kVectorsPerLane; ++i) {
        const auto gradient = gradients[k][i].values();
        dots[i % 2] = addDot(dots[i % 2], gradient, features[i]);
        addScaled(sums[i], depth, gradient);
      }
      const float dot = sumOverLanes(dots[0] + dots[1], lanes);
      if (valid && lane == 0 && first + k < args.depths)
        args.depthGradient[pointAt(first + k)] = narrow<T>(kept[k] ? dot : 0);
    }
  }
#pragma unroll
  for (int i = 0; i < kVectorsPerLane; ++i) {
    if (valid && channelOf(i) < args.channels)
      storeNarrowed(args.featureGradient + (pixel * args.channels) + channelOf(i), sums[i]);
  }
}

template <int Width, class T>
KsStatus run(const Args<T>& args, const KsCall& call) {
  if (args.channels > kWarp * kVectorsPerLane * Width) return kCudaBasicKernel.launch(&call);
  const int lanes = lanesFor(divideUp(args.channels, kVectorsPerLane * Width));
  const int tilePixels = kWarps * kWarp / lanes;
  const int tileRows = std::min(lanesFor(args.height, kTileRows), tilePixels);
  const int columnTiles = divideUp(args.width, tilePixels / tileRows);
  const int rowTiles = divideUp(args.height, tileRows);
  bevPoolBackwardKernel<Width>
      <<<args.batch * args.cameras * rowTiles * columnTiles, kWarps * kWarp, 0, streamOf(call)>>>(
          args, lanes, tileRows, columnTiles, rowTiles);
  return launchStatus();
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) {
    return canVectorise<4>(args.channels, args.gradient, args.features, args.featureGradient)
               ? run<4>(args, *call)
               : run<1>(args, *call);
  });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::bev_pool_backward
