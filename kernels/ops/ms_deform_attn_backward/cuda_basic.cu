// The textbook kernel: a warp for each row, a lane for each channel, and one atomic for each channel of each
// corner.
#include "kernels/common/dense/sums.cuh"
#include "kernels/ops/ms_deform_attn/level_check.cuh"
#include "kernels/ops/ms_deform_attn_backward/launchers.h"

namespace ks::ms_deform_attn_backward {
namespace {

constexpr int kWarps = 4;

// @tparam T The element type: float, Half or BFloat16.
template <class T>
__global__ void msDeformAttnBackwardBasicKernel(Args<T> args, float* sums) {
  if (ms_deform_attn::validateLevelsInLastBlock(args)) return;
  const int row = (blockIdx.x * kWarps) + warpId();
  if (row >= args.rows()) return;
  int sample = row * args.levels * args.points;
  for (int index = 0; index < args.levels; ++index) {
    const LevelSpan level = findLevel(args, index);
    const int offset = args.valueOffset(row) + (level.start * args.pixelStride());
    for (int point = 0; point < args.points; ++point, ++sample) {
      const Corners corners = args.cornersOf(sample, level);
      const float weight = args.weights[sample];
      float dots[4] = {};
      for (int c = laneId(); c < args.channels; c += kWarp) {
        const float gradient = widen(args.gradient[(row * args.channels) + c]);
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          if (corners.pixel[i] < 0) continue;
          const int at = offset + (corners.pixel[i] * args.pixelStride()) + c;
          dots[i] += gradient * widen(args.value[at]);
          atomicAdd(sums + at, weight * corners.weight[i] * gradient);
        }
      }
      const BilinearGradient partial = bilinearGradientOf(corners, dots);
      const BilinearGradient total{sumOverLanes(partial.value, kWarp), sumOverLanes(partial.x, kWarp),
                                   sumOverLanes(partial.y, kWarp)};
      if (laneId() == 0) args.store(sample, level, weight, total);
    }
  }
}

KsStatus launch(const KsCall* call) {
  if (isOrdered(*call)) return {KS_UNSUPPORTED, "the textbook kernel adds with atomics only"};
  return withArgs<Args>(*call, [&](const auto& args) {
    return sumInto(args.valueGradient, args.values(), *call, [&](float* sums) {
      const int blocks = divideUp(args.rows(), kWarps) + ms_deform_attn::kValidationBlocks;
      msDeformAttnBackwardBasicKernel<<<blocks, kWarps * kWarp, 0, streamOf(*call)>>>(args, sums);
      return launchStatus();
    });
  });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, sumsWorkspaceSize<0>, launch};

}  // namespace ks::ms_deform_attn_backward
