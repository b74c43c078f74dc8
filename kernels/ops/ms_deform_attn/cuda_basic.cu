// The textbook kernel: a thread for each output element, which computes the position of every sample itself.
#include "kernels/common/device.cuh"
#include "kernels/ops/ms_deform_attn/level_check.cuh"

namespace ks::ms_deform_attn {
namespace {

constexpr int kThreads = 256;

// @tparam T The element type: float, Half or BFloat16.
template <class T>
__global__ void msDeformAttnForwardBasicKernel(Args<T> args) {
  if (validateLevelsInLastBlock(args)) return;
  const int element = (blockIdx.x * kThreads) + threadIdx.x;
  const int row = element / args.channels;
  if (row >= args.rows()) return;
  const T* channel = args.value + args.valueOffset(row) + (element % args.channels);
  int sample = row * args.levels * args.points;
  float sum = 0;
  LevelSpan level{};
  for (int index = 0; index < args.levels; ++index) {
    level = levelAfter(args, index, level);
    const T* value = channel + (level.start * args.pixelStride());
    for (int point = 0; point < args.points; ++point, ++sample) {
      const Corners corners = cornersAt(args.locations[2 * sample], args.locations[(2 * sample) + 1],
                                        args.weights[sample], level.width, level.height);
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

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) {
    const int blocks = divideUp(args.rows() * args.channels, kThreads) + kValidationBlocks;
    msDeformAttnForwardBasicKernel<<<blocks, kThreads, 0, streamOf(*call)>>>(args);
    return launchStatus();
  });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::ms_deform_attn
