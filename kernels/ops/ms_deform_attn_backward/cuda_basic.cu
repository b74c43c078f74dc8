// The textbook kernel: a warp for each row, a lane for each channel, and one atomic for each channel of each
// corner.
#include "kernels/common/dense/sums.cuh"
#include "kernels/ops/ms_deform_attn/level_check.cuh"
#include "kernels/ops/ms_deform_attn_backward/cuda_chain.cuh"

namespace ks::ms_deform_attn_backward {
namespace {

constexpr int kWarps = 4;

// @tparam T The element type: float, Half or BFloat16.
// @tparam S GivenSamples or FusedSamples.
template <class T, class S>
__global__ void msDeformAttnBackwardBasicKernel(Args<T, S> args, float* sums) {
  if (ms_deform_attn::validateLevelsInLastBlock(args)) return;
  const int row = (blockIdx.x * kWarps) + warpId();
  if (row >= args.rows()) return;
  const auto normaliser = args.normaliserOf(row, {laneId(), kWarp});
  int sample = row * args.levels * args.points;
  for (int index = 0; index < args.levels; ++index) {
    const LevelSpan level = findLevel(args, index);
    const auto anchor = args.anchorOf(args.queryOf(row), index, level);
    const int offset = args.valueOffset(row) + (level.start * args.pixelStride());
    for (int point = 0; point < args.points; ++point, ++sample) {
      const Sample placed = sampleAt(args, sample, anchor, normaliser);
      const Corners corners = unweightedCorners(placed, level);
      const float weight = placed.weight;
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

template <bool Fused>
KsStatus launch(const KsCall* call) {
  if (isOrdered(*call)) return {KS_UNSUPPORTED, "the textbook kernel adds with atomics only"};
  return withSamples<Args, Fused>(*call, [&](const auto& args) {
    KS_TRY(checkWorkspace(*call, args.accumulatorsBytes()));
    return sumInto(args.valueGradient, args.values(), *call, [&](float* sums) {
      const int blocks = divideUp(args.rows(), kWarps) + ms_deform_attn::kValidationBlocks;
      msDeformAttnBackwardBasicKernel<<<blocks, kWarps * kWarp, 0, streamOf(*call)>>>(args, sums);
      KS_TRY(launchStatus());
      return Fused ? applyChainRule(*call) : kOk;
    });
  });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, accumulatorsSize<false>, launch<false>};

}  // namespace ks::ms_deform_attn_backward

const KsKernel ks::fused_deform_attn_backward::kCudaBasicKernel{
    KS_ABI_VERSION, KS_DEVICE_CUDA, ms_deform_attn_backward::accumulatorsSize<true>,
    ms_deform_attn_backward::launch<true>};
