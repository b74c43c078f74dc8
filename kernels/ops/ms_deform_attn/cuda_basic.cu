// The textbook kernel: a thread per output element, which works out every sample's position for itself.
#include "kernels/common/device.cuh"
#include "kernels/ops/ms_deform_attn/launchers.h"

namespace ks::ms_deform_attn {
namespace {

constexpr int kThreads = 256;

template <class T>
__global__ void attendBasic(Args<T> args) {
  const int element = blockIdx.x * kThreads + threadIdx.x;
  const int row = element / args.channels;
  if (row >= args.rows()) return;
  const T* value = args.value + args.valueOffset(row) + element % args.channels;
  int sample = row * args.levels * args.points;
  float sum = 0;
  for (int level = 0; level < args.levels; ++level) {
    const int height = args.shapes[2 * level];
    const int width = args.shapes[2 * level + 1];
    for (int point = 0; point < args.points; ++point, ++sample) {
      const Corners corners = cornersAt(args.locations[2 * sample], args.locations[2 * sample + 1],
                                        args.weights[sample], width, height);
      float values[4];
#pragma unroll
      for (int i = 0; i < 4; ++i)
        values[i] = corners.pixel[i] >= 0 ? widen(value[corners.pixel[i] * args.pixelStride()]) : 0;
#pragma unroll
      for (int i = 0; i < 4; ++i) sum += corners.weight[i] * values[i];
    }
    value += height * width * args.pixelStride();
  }
  args.output[element] = narrow<T>(sum);
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) {
    attendBasic<<<divideUp(args.rows() * args.channels, kThreads), kThreads, 0, streamOf(*call)>>>(args);
    return launchStatus();
  });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::ms_deform_attn
