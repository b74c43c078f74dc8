// The tuned variant. A few lanes keep a pixel's features and sums in registers while they pass through its
// depths, so one gather of a cell's gradient serves both results. A warp takes neighbouring columns, whose
// depths and cells share sectors, and a block takes rows below each other, whose points share cells.
#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/bev_pool/launchers.h"

namespace ks::bev_pool_backward {
namespace {

constexpr int kRows = 4;
// Vectors in each lane.
constexpr int kVectorsPerLane = 5;

template <int Width, class T>
__global__ void __launch_bounds__(kRows* kWarp)
    bevPoolBackwardKernel(Args<T> args, int lanes, int columnTiles, int rowTiles) {
  const int column = (blockIdx.x % columnTiles * kWarp + laneId()) / lanes;
  const int row = blockIdx.x / columnTiles % rowTiles * kRows + warpId();
  const int camera = blockIdx.x / columnTiles / rowTiles;
  if (row >= args.height) return;
  const bool valid = column < args.width;  // spare lanes stay for the shuffles
  const int pixel = camera * args.area() + row * args.width + min(column, args.width - 1);
  const int item = camera / args.cameras;
  const int lane = laneId() % lanes;
  const auto channelOf = [&](int vector) { return (vector * lanes + lane) * Width; };

  Vector<Width> features[kVectorsPerLane] = {};
  Vector<Width> sums[kVectorsPerLane] = {};
#pragma unroll
  for (int i = 0; i < kVectorsPerLane; ++i) {
    if (channelOf(i) < args.channels)
      features[i] = loadWidened<Width>(args.features + pixel * args.channels + channelOf(i));
  }
  int point = args.nearestPointOf(pixel);
  int nextCell = args.cellOf(point, item);
  T nextDepth = args.depth[point];
  for (int d = 0; d < args.depths; ++d, point += args.area()) {
    const int cell = nextCell;
    const float depth = widen(nextDepth);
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
          gradients[i] = loadWidened<Width>(args.gradient + cell * args.channels + channelOf(i));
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
      storeNarrowed(args.featureGradient + pixel * args.channels + channelOf(i), sums[i]);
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
