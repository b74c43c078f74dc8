// The pixels are divided among threads, and the channels are vectorised with SIMD. One read of a cell's
// gradient serves the gradients of both the depth and the features.
#include <algorithm>
#include <array>

#include "kernels/common/dense/simd.h"
#include "kernels/ops/bev_pool/launchers.h"

namespace ks::bev_pool_backward {
namespace {

// A task takes this many adjacent pixels, whose depths and cells share cache lines.
constexpr int kPixels = 16;
constexpr int kChannelsPerPass = 256;

// @tparam T The element type: float, Half or BFloat16.
template <class S, class T>
void backwardPixels(S simd, const Args<T>& args, int camera, int begin, int end) {
  const int channels = args.channels;
  const int item = camera / args.cameras;
  alignas(64) std::array<Floats<kChannelsPerPass>, kPixels> sums;  // cleared for each run of channels
  for (int first = 0; first < channels; first += kChannelsPerPass) {
    const int count = std::min(kChannelsPerPass, channels - first);
    for (auto& row : sums) std::fill_n(row.begin(), count, 0.0F);
    for (int d = 0; d < args.depths; ++d) {
      for (int pixel = begin; pixel < end; ++pixel) {
        const int point = (((camera * args.depths) + d) * args.area()) + pixel;
        const int cell = args.cellOf(point, item);
        if (cell < 0) {
          args.depthGradient[point] = T{};
          continue;
        }
        const T* gradient = args.gradient + (cell * channels);
        simd.addScaled(sums[pixel - begin].data(), simd.loadOne(args.depth + point), gradient + first, count);
        const T* features = args.features + (((camera * args.area()) + pixel) * channels);
        if (first == 0) simd.storeOne(args.depthGradient + point, simd.dot(gradient, features, channels));
      }
    }
    for (int pixel = begin; pixel < end; ++pixel) {
      T* output = args.featureGradient + (((camera * args.area()) + pixel) * channels) + first;
      simd.convert(sums[pixel - begin].data(), output, count);
    }
  }
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [](const auto& args) {
    const int runs = divideUp(args.area(), kPixels);
#pragma omp parallel for schedule(dynamic, 8)
    for (int task = 0; task < args.batch * args.cameras * runs; ++task) {
      const int begin = (task % runs) * kPixels;
      withSimd([=](auto simd) {
        backwardPixels(simd, args, task / runs, begin, std::min(begin + kPixels, args.area()));
      });
    }
    return kOk;
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::bev_pool_backward
