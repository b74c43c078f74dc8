// The tuned backward pass of BEV pooling, which computes both gradients in one kernel without atomics.
//
// Each point gathers the gradient of its cell. The depth's gradient is the dot product of that with the
// pixel's features, and the features' gradient is its sum over the depths, weighted by depth. A group of
// `lanes` lanes keeps one pixel's features and sums in registers while it loops over the depths, so one
// gather serves both results.
//
//   block   4 consecutive image rows of one camera, whose points mostly share cells and so hit in L1
//   warp    32 / lanes adjacent pixels of one row, whose depths and cells share sectors
//   lane    up to 5 vectors of one pixel's channels, interleaved with those of the pixel's other lanes
//
// Alignment: `launch` chooses Width = 4 only if the rows of the gradient, the features and their gradient are
// aligned for it.
#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/bev_pool/launchers.h"

namespace ks::bev_pool_backward {
namespace {

constexpr int kRows = 4;
// A warp holds at most 32 * 5 * Width channels of a pixel. With more, the textbook kernels run instead.
constexpr int kVectorsPerLane = 5;

// `lanes` is a power of two. An image is `columnTiles` blocks wide and `rowTiles` blocks high.
// @tparam Width The number of elements in one vector access: 4 if the tensors are aligned for it, or else 1.
// @tparam T The element type: float, Half or BFloat16.
template <int Width, class T>
__global__ void __launch_bounds__(kRows* kWarp)
    bevPoolBackwardKernel(Args<T> args, int lanes, int columnTiles, int rowTiles) {
  const int column = (((blockIdx.x % columnTiles) * kWarp) + laneId()) / lanes;
  const int row = (((blockIdx.x / columnTiles) % rowTiles) * kRows) + warpId();
  const int camera = blockIdx.x / columnTiles / rowTiles;
  if (row >= args.height) return;
  const bool valid = column < args.width;  // Lanes past the edge stay active for the shuffles.
  const int pixel = (camera * args.area()) + (row * args.width) + min(column, args.width - 1);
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
  int point = args.nearestPointOf(pixel);
  int nextCell = args.cellOf(point, item);
  T nextDepth = args.depth[point];
  for (int d = 0; d < args.depths; ++d, point += args.area()) {
    const int cell = nextCell;
    const float depth = widen(nextDepth);
    // Prefetch the next depth's cell, so that its latency overlaps this depth's gather.
    if (d + 1 < args.depths) {
      nextCell = args.cellOf(point + args.area(), item);
      nextDepth = args.depth[point + args.area()];
    }
    float dot = 0;
    if (cell >= 0) {
      Vector<Width> gradients[kVectorsPerLane] = {};
#pragma unroll
      for (int i = 0; i < kVectorsPerLane; ++i) {
        if (channelOf(i) < args.channels)
          gradients[i] = loadWidened<Width>(args.gradient + (cell * args.channels) + channelOf(i));
      }
#pragma unroll
      for (int i = 0; i < kVectorsPerLane; ++i) {
        dot = addDot(dot, gradients[i], features[i]);
        addScaled(sums[i], depth, gradients[i]);
      }
    }
    dot = sumOverLanes(dot, lanes);
    if (valid && lane == 0) args.depthGradient[point] = narrow<T>(dot);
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
  const int columnTiles = divideUp(args.width, kWarp / lanes);
  const int rowTiles = divideUp(args.height, kRows);
  bevPoolBackwardKernel<Width>
      <<<args.batch * args.cameras * rowTiles * columnTiles, kRows * kWarp, 0, streamOf(call)>>>(
          args, lanes, columnTiles, rowTiles);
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
