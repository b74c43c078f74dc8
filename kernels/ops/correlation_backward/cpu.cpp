// A task is a run of up to 496 pixels in one image row of one group, for 8 of its channels at a time. The
// features are converted to float32 once per tile of 48 disparities. The sums of 8 channels then stay in SIMD
// registers, along x, so that each load of the gradient serves 8 multiply-adds.
//
// Near the ends of a row, some of a vector's pixels have no match at a disparity. Both factors of those terms
// are replaced by zero, since zero times an infinite gradient would not be zero.
//
// The normalised correlation first leaves a row's inverse norms in the workspace, and scales the features by
// them as it converts them. It keeps the sums until all channels have added to each pixel's `Projection`.
#include <algorithm>
#include <array>

#include "kernels/common/dense/simd.h"
#include "kernels/ops/correlation/launchers.h"
#include "kernels/ops/correlation/norms.h"

namespace ks::correlation_backward {
namespace {

// An odd number of cache lines, so that the rows of a tile do not compete for a few cache sets.
constexpr int kPixels = 496;
constexpr int kDisparities = 48;
constexpr int kChannels = 8;
// The normalised correlation keeps the sums of this many blocks of channels, and computes any others twice.
constexpr int kKeptBlocks = 8;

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

// The pixels from `first` on, in one image row of one group.
// @tparam T The element type: float, Half or BFloat16.
template <Side Which, class S, class T>
class Run {
 public:
  // `inverseNorms` are those of the other view's row, or null in the plain correlation.
  Run(const Args<T>& args, int group, int y, int first, const float* inverseNorms)
      : args_(args),
        group_(group),
        y_(y),
        first_(first),
        pixels_(std::min(kPixels, args.width - first)),
        padded_(divideUp(pixels_, S::kLanes) * S::kLanes),
        inverseNorms_(inverseNorms) {}

  void writePlain() const {
    Tile tile;
    alignas(64) Sums sums;
    const float scale = args_.scale();
    for (int done = 0; done < args_.channels; done += kChannels) {
      sum(done, tile, sums);
      for (int c = 0; c < channelsFrom(done); ++c) {
#pragma omp simd
        for (int x = 0; x < padded_; ++x) sums[c][x] *= scale;
        store(done + c, sums[c]);
      }
    }
  }

  void writeNormalized() const {
    Tile tile;
    alignas(64) std::array<Sums, kKeptBlocks> kept;
    alignas(64) Floats<kPixels> own;
    alignas(64) Floats<kPixels> squares{};
    alignas(64) Floats<kPixels> dots{};
    const int blocks = divideUp(args_.channels, kChannels);
    const auto sumsOf = [&](int block) -> Sums& { return kept[std::min(block, kKeptBlocks - 1)]; };
    for (int block = 0; block < blocks; ++block) {
      sum(block * kChannels, tile, sumsOf(block));
      for (int c = 0; c < channelsFrom(block * kChannels); ++c) {
        loadOwn((block * kChannels) + c, own);
        for (int x = 0; x < padded_; x += S::kLanes) {
          S::template addProducts<S::kLanes>(&squares[x], &own[x], &own[x]);
          S::template addProducts<S::kLanes>(&dots[x], &own[x], &sumsOf(block)[c][x]);
        }
      }
    }
    std::array<correlation::Projection, kPixels> projections;
    for (int x = 0; x < padded_; ++x) projections[x] = correlation::Projection::of(squares[x], dots[x]);
    for (int block = blocks - 1; block >= 0; --block) {
      Sums& sums = sumsOf(block);
      if (block >= kKeptBlocks - 1 && block < blocks - 1) sum(block * kChannels, tile, sums);
      for (int c = 0; c < channelsFrom(block * kChannels); ++c) {
        loadOwn((block * kChannels) + c, own);
#pragma omp simd
        for (int x = 0; x < padded_; ++x) own[x] = projections[x](own[x], sums[c][x]);
        store((block * kChannels) + c, own);
      }
    }
  }

 private:
  static constexpr bool kLeft = Which == Side::Left;

  int channelsFrom(int done) const { return std::min(kChannels, args_.channels - done); }
  int rowOf(int channel) const {
    return ((((group_ * args_.channels) + channel) * args_.height) + y_) * args_.width;
  }
  void loadOwn(int channel, Floats<kPixels>& values) const {
    S::widenRange((kLeft ? args_.left : args_.right) + rowOf(channel), 0, args_.width, first_, padded_,
                  values.data());
  }
  void store(int channel, const Floats<kPixels>& values) const {
    S::convert(values.data(), (kLeft ? args_.leftGradient : args_.rightGradient) + rowOf(channel) + first_,
               pixels_);
  }

  // Converts a channel of the other view, from the column `start` on.
  void loadOther(int channel, int start, float* to) const {
    const int count = padded_ + kDisparities;
    S::widenRange((kLeft ? args_.right : args_.left) + rowOf(channel), 0, args_.width, start, count, to);
    if (inverseNorms_ == nullptr) return;
    const int end = std::min(count, args_.width - start);
#pragma omp simd
    for (int i = std::max(-start, 0); i < end; ++i) to[i] *= inverseNorms_[start + i];
  }

  // The sums of the channels from `done` on. The first call for a tile must be that for channel 0.
  void sum(int done, Tile& tile, Sums& sums) const {
    const int channels = channelsFrom(done);
    const int matched = std::min(args_.disparities, args_.width);
    for (int c = 0; c < channels; ++c) std::fill_n(sums[c].begin(), padded_, 0.0F);
    for (int base = 0; base < matched; base += kDisparities) {
      const int disparities = std::min(kDisparities, matched - base);
      // With one tile of disparities, the gradient serves all of the channels.
      for (int d = base; d < base + disparities && (done == 0 || matched > kDisparities); ++d) {
        const T* row =
            args_.gradient + (((((group_ * args_.disparities) + d) * args_.height) + y_) * args_.width);
        S::widenRange(row, d, args_.width, kLeft ? first_ : first_ + d, padded_,
                      tile.gradient[d - base].data());
      }
      for (int c = 0; c < channels; ++c)
        loadOther(done + c, kLeft ? first_ - base - kDisparities : first_ + base, tile.features[c].data());
      if (channels == kChannels) addProducts<Which, kChannels, S>(tile, 0, padded_, disparities, sums);
      for (int c = 0; c < channels % kChannels; ++c)
        addProducts<Which, 1, S>(tile, c, padded_, disparities, sums);
    }
  }

  const Args<T>& args_;
  int group_, y_, first_, pixels_, padded_;
  const float* inverseNorms_;
};

// `row` is an image row of a group's first channel.
template <class S, class T>
void findInverseNorms(const Args<T>& args, const T* row, float* norms) {
  std::fill_n(norms, args.width, 0.0F);
  for (int c = 0; c < args.channels; ++c, row += args.area()) {
    S::forEachVector(args.width,
                     [&](auto n, int x) { S::template addProducts<n>(norms + x, row + x, row + x); });
  }
  std::transform(norms, norms + args.width, norms, correlation::inverseNormOf);
}

template <bool Normalized, class S, class T>
void backwardRow(S /*simd*/, const Args<T>& args, int group, int y, float* norms) {
  float* leftNorms = nullptr;
  float* rightNorms = nullptr;
  if constexpr (Normalized) {
    leftNorms = norms + ((2 * group * args.area()) + (y * args.width));
    rightNorms = leftNorms + args.area();
    const int row = (group * args.channels * args.area()) + (y * args.width);
    findInverseNorms<S>(args, args.left + row, leftNorms);
    findInverseNorms<S>(args, args.right + row, rightNorms);
  }
  const auto write = [](const auto& run) {
    if constexpr (Normalized) {
      run.writeNormalized();
    } else {
      run.writePlain();
    }
  };
  for (int first = 0; first < args.width; first += kPixels) {
    write(Run<Side::Left, S, T>(args, group, y, first, rightNorms));
    write(Run<Side::Right, S, T>(args, group, y, first, leftNorms));
  }
}

template <bool Normalized>
KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) {
    float* norms = nullptr;
    if constexpr (Normalized) KS_TRY(workspaceOf(*call, args.normCount(), &norms));
#pragma omp parallel for schedule(static)
    for (int task = 0; task < args.groups * args.height; ++task) {
      withSimd([=](auto simd) {
        backwardRow<Normalized>(simd, args, task / args.height, task % args.height, norms);
      });
    }
    return kOk;
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch<false>};

}  // namespace ks::correlation_backward

const KsKernel ks::normalized_correlation_backward::kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU,
                                                               correlation_backward::normsWorkspaceSize,
                                                               correlation_backward::launch<true>};
