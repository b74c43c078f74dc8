// A task is a run of up to 496 pixels in one image row of one group, for 8 of its channels at a time. The
// features are converted to float32 once per tile of 48 disparities. The sums of 8 channels then stay in SIMD
// registers, along x, so that each load of the gradient serves 8 multiply-adds.
//
// Near the ends of a row, some of a vector's pixels have no match at a disparity. Both factors of those terms
// are replaced by zero, since zero times an infinite gradient would not be zero.
#include <algorithm>
#include <array>

#include "kernels/common/dense/simd.h"
#include "kernels/ops/correlation/launchers.h"

namespace ks::correlation_backward {
namespace {

// An odd number of cache lines, so that the rows of a tile do not compete for a few cache sets.
constexpr int kPixels = 496;
constexpr int kDisparities = 48;
constexpr int kChannels = 8;

enum class Side : std::uint8_t { Left, Right };

// The left gradient at x is the sum over d of gradient[d][x] * right[x - d], and the right one that of
// gradient[d][x + d] * left[x + d]. A tile holds those terms' factors for a run of x and a range of d.
struct alignas(64) Tile {
  std::array<Floats<kPixels>, kDisparities> gradient;  ///< shifted by d for the right side
  std::array<Floats<kPixels + kDisparities>, kChannels> features;
};

using Sums = std::array<Floats<kPixels>, kChannels>;

// @tparam Channels The number of channels, whose sums are in registers together.
template <Side Which, int Channels, class S>
void addProducts(const Tile& tile, int channel, int pixels, int disparities, Sums& sums) {
  constexpr int kLanes = S::kLanes;
  for (int x = 0; x < pixels; x += kLanes) {
    std::array<Floats<kLanes>, Channels> block;
#pragma GCC unroll 8
    for (int c = 0; c < Channels; ++c) block[c] = S::template load<kLanes>(&sums[channel + c][x]);
    for (int d = 0; d < disparities; ++d) {
      const int at = Which == Side::Left ? kDisparities + x - d : x + d;
#pragma GCC unroll 8
      for (int c = 0; c < Channels; ++c)
        S::template addProducts<kLanes>(block[c].data(), &tile.gradient[d][x],
                                        &tile.features[channel + c][at]);
    }
#pragma GCC unroll 8
    for (int c = 0; c < Channels; ++c) S::template convert<kLanes>(block[c].data(), &sums[channel + c][x]);
  }
}

// @tparam T The element type: float, Half or BFloat16.
template <Side Which, class S, class T>
void backwardRun(S simd, const Args<T>& args, int group, int y, int first) {
  constexpr bool kLeft = Which == Side::Left;
  Tile tile;
  alignas(64) Sums sums;
  const int width = args.width;
  const int pixels = std::min(kPixels, width - first);
  const int padded = divideUp(pixels, S::kLanes) * S::kLanes;
  const int matched = std::min(args.disparities, width);
  const float scale = args.scale();
  for (int done = 0; done < args.channels; done += kChannels) {
    const int channels = std::min(kChannels, args.channels - done);
    const auto rowOf = [&](int c) {
      return ((((group * args.channels) + done + c) * args.height) + y) * width;
    };
    for (int c = 0; c < channels; ++c) std::fill_n(sums[c].begin(), padded, 0.0F);
    for (int base = 0; base < matched; base += kDisparities) {
      const int disparities = std::min(kDisparities, matched - base);
      // With one tile of disparities, the gradient serves all of the channels.
      for (int d = base; d < base + disparities && (done == 0 || matched > kDisparities); ++d) {
        const T* row = args.gradient + (((((group * args.disparities) + d) * args.height) + y) * width);
        simd.widenRange(row, d, width, kLeft ? first : first + d, padded, tile.gradient[d - base].data());
      }
      for (int c = 0; c < channels; ++c) {
        simd.widenRange((kLeft ? args.right : args.left) + rowOf(c), 0, width,
                        kLeft ? first - base - kDisparities : first + base, padded + kDisparities,
                        tile.features[c].data());
      }
      if (channels == kChannels) addProducts<Which, kChannels, S>(tile, 0, padded, disparities, sums);
      for (int c = 0; c < channels % kChannels; ++c)
        addProducts<Which, 1, S>(tile, c, padded, disparities, sums);
    }
    for (int c = 0; c < channels; ++c) {
#pragma omp simd
      for (int x = 0; x < padded; ++x) sums[c][x] *= scale;
      simd.convert(sums[c].data(), (kLeft ? args.leftGradient : args.rightGradient) + rowOf(c) + first,
                   pixels);
    }
  }
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [](const auto& args) {
#pragma omp parallel for schedule(static)
    for (int task = 0; task < args.groups * args.height; ++task) {
      withSimd([=](auto simd) {
        for (int first = 0; first < args.width; first += kPixels) {
          backwardRun<Side::Left>(simd, args, task / args.height, task % args.height, first);
          backwardRun<Side::Right>(simd, args, task / args.height, task % args.height, first);
        }
      });
    }
    return kOk;
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::correlation_backward
