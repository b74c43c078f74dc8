// The 8x8 blocks are divided among threads. Each is sorted by a rank sort, which counts the smaller
// disparities for every pixel and so vectorises well.
#include <array>

#include "kernels/ops/downsample/launchers.h"

namespace ks::downsample {
namespace {

KS_SIMD_CLONES void findModes(const Args& args, int block) {
  const auto corner = args.cornerOf(block);
  std::array<float, kPixels> disparities{};
  std::array<int, kPixels> labels{};
  int count = 0;
  for (int i = 0; i < kPixels; ++i) {
    const Pixel pixel = args.pixel(corner, i);
    disparities[i] = pixel.disparity;
    labels[i] = pixel.label;
    count += static_cast<int>(pixel.disparity <= FLT_MAX);
  }
  std::array<int, kPixels> ranks{};
  for (const float other : disparities) {
#pragma omp simd
    for (int i = 0; i < kPixels; ++i) ranks[i] += static_cast<int>(other < disparities[i]);
  }
  std::array<Pixel, kPixels> sorted{};
  std::array<int, kPixels> equals{};
  for (int i = 0; i < kPixels; ++i) sorted[ranks[i] + equals[ranks[i]]++] = {disparities[i], labels[i]};
  writeModes(sorted.data(), count, args.modes + (block * kModes));
}

KsStatus launch(const KsCall* call) {
  KS_TRY(checkSizes(*call));
  const Args args(*call);
#pragma omp parallel for schedule(static)
  for (int block = 0; block < args.blocks; ++block) findModes(args, block);
  return kOk;
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::downsample
