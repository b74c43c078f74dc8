// A task is a run of 256 consecutive pixels of one group. The run may span image rows: a right pixel then
// comes from the previous row only where x < d, and those results are replaced by zero. The features are
// converted to float32 once per tile, and a block of one vector of pixels by 8 disparities is accumulated in
// SIMD registers.
#include <algorithm>
#include <array>

#include "kernels/common/dense/simd.h"
#include "kernels/ops/correlation/launchers.h"
#include "kernels/ops/correlation/norms.h"

namespace ks::correlation {
namespace {

constexpr int kPixels = 256;
constexpr int kDisparities = 48;
constexpr int kChannels = 32;
constexpr int kBlockDisparities = 8;
constexpr Floats<16> kZeros{};

struct alignas(64) Tile {
  std::array<std::array<float, kPixels>, kChannels> left;
  std::array<std::array<float, kDisparities + kPixels>, kChannels> right;
  std::array<std::array<float, kPixels>, kDisparities> sums;
  /// For the normalised correlation: each pixel's sum of squares, and at the end its inverse norm.
  std::array<float, kPixels> leftNorms;
  std::array<float, kDisparities + kPixels> rightNorms;
};

template <class S>
void addProducts(Tile& tile, int channels, int disparities, bool accumulate) {
  constexpr int kLanes = S::kLanes;
  for (int d = 0; d < disparities; d += kBlockDisparities) {
    for (int x = 0; x < kPixels; x += kLanes) {
      std::array<Floats<kLanes>, kBlockDisparities> block;
#pragma GCC unroll 8
      for (int j = 0; j < kBlockDisparities; ++j)
        block[j] = S::template load<kLanes>(accumulate ? &tile.sums[d + j][x] : kZeros.data());
      for (int c = 0; c < channels; ++c) {
#pragma GCC unroll 8
        for (int j = 0; j < kBlockDisparities; ++j)
          S::template addProducts<kLanes>(block[j].data(), &tile.left[c][x],
                                          &tile.right[c][kDisparities + x - d - j]);
      }
#pragma GCC unroll 8
      for (int j = 0; j < kBlockDisparities; ++j)
        S::template convert<kLanes>(block[j].data(), &tile.sums[d + j][x]);
    }
  }
}

// Adds the squares of a tile's channels to `norms`. The group's last channels leave the inverse norms there.
template <class Row>
void addSquares(const std::array<Row, kChannels>& rows, int channels, bool isFirst, bool isLast, Row& norms) {
  if (isFirst) norms.fill(0);
  for (int c = 0; c < channels; ++c) {
#pragma omp simd
    for (std::size_t x = 0; x < norms.size(); ++x) norms[x] += rows[c][x] * rows[c][x];
  }
  if (isLast) std::ranges::transform(norms, norms.begin(), inverseNormOf);
}

// @tparam T The element type: float, Half or BFloat16.
template <bool Normalized, class S, class T>
void correlateRun(S simd, const Args<T>& args, int group, int first) {
  Tile tile;
  const int area = args.area();
  const int pixels = std::min(kPixels, area - first);
  const float scale = args.scale();
  std::array<int, kPixels> columns{};
  for (int i = 0, x = first % args.width; i < pixels; ++i, x = x + 1 == args.width ? 0 : x + 1)
    columns[i] = x;
  for (int firstDisparity = 0; firstDisparity < args.disparities; firstDisparity += kDisparities) {
    const int disparities = std::min(kDisparities, args.disparities - firstDisparity);
    for (int done = 0; done < args.channels; done += kChannels) {
      const int channels = std::min(kChannels, args.channels - done);
      for (int c = 0; c < channels; ++c) {
        const int plane = ((group * args.channels) + done + c) * area;
        simd.widenRange(args.left + plane, 0, area, first, kPixels, tile.left[c].data());
        simd.widenRange(args.right + plane, 0, area, first - firstDisparity - kDisparities,
                        kDisparities + kPixels, tile.right[c].data());
      }
      addProducts<S>(tile, channels, disparities, done > 0);
      if constexpr (Normalized) {
        const bool isLast = done + channels == args.channels;
        addSquares(tile.left, channels, done == 0, isLast, tile.leftNorms);
        addSquares(tile.right, channels, done == 0, isLast, tile.rightNorms);
      }
    }
    for (int d = 0; d < disparities; ++d) {
      T* volume = args.volume + (((group * args.disparities) + firstDisparity + d) * area) + first;
      simd.forEachVector(pixels, [&](auto n, int x) {
        Floats<n> values;
#pragma omp simd
        for (int i = 0; i < n; ++i) {
          const float sum = tile.sums[d][x + i];
          const float value = Normalized
                                  ? sum * tile.leftNorms[x + i] * tile.rightNorms[kDisparities + x + i - d]
                                  : scale * sum;
          values[i] = choose(columns[x + i] >= firstDisparity + d, value, 0);
        }
        S::template convert<n>(values.data(), volume + x);
      });
    }
  }
}

template <bool Normalized>
KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [](const auto& args) {
    const int runs = divideUp(args.area(), kPixels);
#pragma omp parallel for schedule(static)
    for (int task = 0; task < args.groups * runs; ++task)
      withSimd(
          [=](auto simd) { correlateRun<Normalized>(simd, args, task / runs, (task % runs) * kPixels); });
    return kOk;
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch<false>};

}  // namespace ks::correlation

const KsKernel ks::normalized_correlation::kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr,
                                                      correlation::launch<true>};
