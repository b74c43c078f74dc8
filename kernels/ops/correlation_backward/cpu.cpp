// A task is one image row of one group, whose gradient stays in cache for all of the group's channels. SIMD
// goes along x.
#include <algorithm>
#include <array>

#include "kernels/ops/correlation/launchers.h"

namespace ks::correlation_backward {
namespace {

constexpr int kPixels = 512;

// @tparam T The element type: float, Half or BFloat16.
template <class T>
KS_SIMD_TEMPLATE void backwardRow(const Args<T>& args, int group, int y) {
  const int width = args.width;
  const float scale = args.scale();
  for (int c = 0; c < args.channels; ++c) {
    const int row = ((((group * args.channels) + c) * args.height) + y) * width;
    const T* left = args.left + row;
    const T* right = args.right + row;
    for (int first = 0; first < width; first += kPixels) {
      const int end = std::min(first + kPixels, width);
      std::array<float, kPixels> leftSums{};
      std::array<float, kPixels> rightSums{};
      for (int d = 0; d < std::min(args.disparities, width); ++d) {
        const T* gradient = args.gradient + (((((group * args.disparities) + d) * args.height) + y) * width);
#pragma omp simd
        for (int x = std::max(first, d); x < end; ++x)
          leftSums[x - first] += widen(gradient[x]) * widen(right[x - d]);
        const int matched = std::min(end, width - d);
#pragma omp simd
        for (int x = first; x < matched; ++x)
          rightSums[x - first] += widen(gradient[x + d]) * widen(left[x + d]);
      }
#pragma omp simd
      for (int x = first; x < end; ++x) {
        args.leftGradient[row + x] = narrow<T>(scale * leftSums[x - first]);
        args.rightGradient[row + x] = narrow<T>(scale * rightSums[x - first]);
      }
    }
  }
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [](const auto& args) {
#pragma omp parallel for schedule(static)
    for (int task = 0; task < args.groups * args.height; ++task)
      backwardRow(args, task / args.height, task % args.height);
    return kOk;
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::correlation_backward
