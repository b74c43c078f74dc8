// The textbook kernel: a thread for each output element, which computes the position of every sample itself.
#include "kernels/common/device.cuh"
#include "kernels/ops/ms_deform_attn/level_check.cuh"

namespace ks::ms_deform_attn {
namespace {

constexpr int kThreads = 256;

// @tparam T The element type: float, Half or BFloat16.
// @tparam S GivenSamples or FusedSamples.
template <class T, class S>
__global__ void msDeformAttnForwardBasicKernel(Args<T, S> args) {
  if (validateLevelsInLastBlock(args)) return;
  const int element = (blockIdx.x * kThreads) + threadIdx.x;
  const int row = element / args.channels;
  if (row >= args.rows()) return;
  const T* channel = args.value + args.valueOffset(row) + (element % args.channels);
  int sample = row * args.levels * args.points;
  const auto normaliser = args.normaliserOf(row);
  float sum = 0;
  LevelSpan level{};
  for (int index = 0; index < args.levels; ++index) {
    level = levelAfter(args, index, level);
    const auto anchor = args.anchorOf(args.queryOf(row), index, level);
    const T* value = channel + (level.start * args.pixelStride());
    for (int point = 0; point < args.points; ++point, ++sample) {
      const Corners corners = cornersAt(sampleAt(args, sample, anchor, normaliser), level);
      float values[4];
#pragma unroll
      for (int i = 0; i < 4; ++i)
        values[i] = corners.pixel[i] >= 0 ? widen(value[corners.pixel[i] * args.pixelStride()]) : 0;
#pragma unroll
      for (int i = 0; i < 4; ++i) sum += corners.weight[i] * values[i];
    }
  }
  args.output[element] = narrow<T>(sum);
}

template <bool Fused>
KsStatus launch(const KsCall* call) {
  return withSamples<Args, Fused>(*call, [&](const auto& args) {
    const int blocks = divideUp(args.rows() * args.channels, kThreads) + kValidationBlocks;
    msDeformAttnForwardBasicKernel<<<blocks, kThreads, 0, streamOf(*call)>>>(args);
    return launchStatus();
  });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch<false>};

}  // namespace ks::ms_deform_attn

const KsKernel ks::fused_deform_attn::kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr,
                                                       ms_deform_attn::launch<true>};
