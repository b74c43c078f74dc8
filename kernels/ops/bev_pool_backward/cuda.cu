// The tuned variant. A few lanes keep a pixel's features and sums in registers while they pass through its
// depths, so one gather of a cell's gradient serves both results. A warp takes neighbouring columns, whose
// depths and cells share sectors, and a block takes rows below each other, whose points share cells.
#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/bev_pool/launchers.h"

namespace ks::bev_pool_backward {
namespace {

constexpr int kRows = 4;
// Vectors in each lane.
constexpr int kHeld = 5;

template <int Width, class T>
__global__ void __launch_bounds__(kRows* kWarp)
    differentiatePixels(Args<T> args, int lanes, int strips, int bands) {
  const int column = (blockIdx.x % strips * kWarp + laneId()) / lanes;
  const int row = blockIdx.x / strips % bands * kRows + warpId();
  const int camera = blockIdx.x / strips / bands;
  if (row >= args.height) return;
  const bool real = column < args.width;  // spare lanes stay for the shuffles
  const int pixel = camera * args.area() + row * args.width + min(column, args.width - 1);
  const int item = camera / args.cameras;
  const int lane = laneId() % lanes;
  const auto channelOf = [&](int held) { return (held * lanes + lane) * Width; };

  Vector<Width> features[kHeld] = {};
  Vector<Width> sums[kHeld] = {};
#pragma unroll
  for (int i = 0; i < kHeld; ++i) {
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
      Vector<Width> gradients[kHeld] = {};
#pragma unroll
      for (int i = 0; i < kHeld; ++i) {
        if (channelOf(i) < args.channels)
          gradients[i] = loadWidened<Width>(args.gradient + cell * args.channels + channelOf(i));
      }
#pragma unroll
      for (int i = 0; i < kHeld; ++i) {
        dot = addDot(dot, gradients[i], features[i]);
        addScaled(sums[i], depth, gradients[i]);
      }
    }
    dot = sumOverLanes(dot, lanes);
    if (real && lane == 0) args.depthGradient[point] = narrow<T>(dot);
  }
#pragma unroll
  for (int i = 0; i < kHeld; ++i) {
    if (real && channelOf(i) < args.channels)
      storeNarrowed(args.featureGradient + pixel * args.channels + channelOf(i), sums[i]);
  }
}

template <int Width, class T>
KsStatus run(const Args<T>& args, const KsCall& call) {
  if (args.channels > kWarp * kHeld * Width) return kCudaBasicKernel.launch(&call);
  const int lanes = lanesFor(divideUp(args.channels, kHeld * Width));
  const int strips = divideUp(args.width, kWarp / lanes);
  const int bands = divideUp(args.height, kRows);
  differentiatePixels<Width>
      <<<args.batch * args.cameras * bands * strips, kRows * kWarp, 0, streamOf(call)>>>(args, lanes, strips,
                                                                                         bands);
  return launchStatus();
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) {
    return holdsVectors<4>(args.channels, args.gradient, args.features, args.featureGradient)
               ? run<4>(args, *call)
               : run<1>(args, *call);
  });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::bev_pool_backward
