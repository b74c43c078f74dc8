// The pixels are divided among threads, and the channels are vectorised with SIMD. One read of a cell's
// gradient serves the gradients of both the depth and the features.
#include <algorithm>
#include <array>

#include "kernels/ops/bev_pool/launchers.h"

namespace ks::bev_pool_backward {
namespace {

// A task takes this many adjacent pixels, whose depths and cells share cache lines.
constexpr int kPixels = 16;
constexpr int kChannelsPerPass = 256;

// @tparam T The element type: float, Half or BFloat16.
template <class T>
KS_SIMD_TEMPLATE void backwardPixels(const Args<T>& args, int camera, int begin, int end) {
  const int channels = args.channels;
  const int item = camera / args.cameras;
  std::array<std::array<float, kChannelsPerPass>, kPixels> sums;  // cleared for each run of channels
  for (int first = 0; first < channels; first += kChannelsPerPass) {
    const int count = std::min(kChannelsPerPass, channels - first);
    for (auto& row : sums) std::fill_n(row.begin(), count, 0.0F);
    for (int d = 0; d < args.depths; ++d) {
      for (int pixel = begin; pixel < end; ++pixel) {
        const int point = (((camera * args.depths) + d) * args.area()) + pixel;
        const int cell = args.cellOf(point, item);
        if (cell < 0) {
          args.depthGradient[point] = narrow<T>(0);
          continue;
        }
        const T* gradient = args.gradient + (cell * channels);
        const float depth = widen(args.depth[point]);
#pragma omp simd
        for (int c = 0; c < count; ++c) sums[pixel - begin][c] += depth * widen(gradient[first + c]);
        if (first == 0)
          args.depthGradient[point] = narrow<T>(
              dot(gradient, args.features + (((camera * args.area()) + pixel) * channels), channels));
      }
    }
    for (int pixel = begin; pixel < end; ++pixel) {
      T* output = args.featureGradient + (((camera * args.area()) + pixel) * channels) + first;
#pragma omp simd
      for (int c = 0; c < count; ++c) output[c] = narrow<T>(sums[pixel - begin][c]);
    }
  }
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [](const auto& args) {
    const int runs = divideUp(args.area(), kPixels);
#pragma omp parallel for schedule(dynamic, 8)
    for (int task = 0; task < args.batch * args.cameras * runs; ++task)
      backwardPixels(args, task / runs, (task % runs) * kPixels,
                     std::min(((task % runs) + 1) * kPixels, args.area()));
    return kOk;
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::bev_pool_backward
