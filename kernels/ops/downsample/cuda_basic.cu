// The textbook kernel: a thread for each 8x8 image block, which sorts its pixels by insertion.
#include "kernels/common/device.cuh"
#include "kernels/ops/downsample/launchers.h"

namespace ks::downsample {
namespace {

constexpr int kThreads = 64;

__global__ void downsampleBasicKernel(Args args) {
  const int block = (blockIdx.x * kThreads) + threadIdx.x;
  if (block >= args.blocks) return;
  const auto corner = args.cornerOf(block);
  Pixel sorted[kPixels];
  int count = 0;
  for (int i = 0; i < kPixels; ++i) {
    const Pixel pixel = args.pixel(corner, i);
    if (pixel.disparity > FLT_MAX) continue;
    int place = count++;
    for (; place > 0 && sorted[place - 1].disparity > pixel.disparity; --place)
      sorted[place] = sorted[place - 1];
    sorted[place] = pixel;
  }
  writeModes(sorted, count, args.modes + (block * kModes));
}

KsStatus launch(const KsCall* call) {
  KS_TRY(checkSizes(*call));
  const Args args(*call);
  downsampleBasicKernel<<<divideUp(args.blocks, kThreads), kThreads, 0, streamOf(*call)>>>(args);
  return launchStatus();
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::downsample
