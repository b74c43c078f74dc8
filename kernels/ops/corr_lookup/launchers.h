// The lookup in a cost volume's pyramid, forward and backward: the launchers, and what they share.
//
// A row is the D values of one pixel and channel. Cell i of level l is the mean of the row's values
// [i * 2^l, (i + 1) * 2^l), and is zero unless 0 <= i < floor(D / 2^l). Sample k of a level interpolates its
// cells linearly at x / 2^l + k - radius. So a level's samples read one window of 2 * radius + 2 cells.
//
// Each level's window lies inside the next level's. The tuned kernels therefore read only the part of the row
// under the coarsest window and pool it themselves. That is about as many memory sectors as the windows of a
// stored pyramid would take, and the backward pass has one tensor to write instead of one for each level.
//
// All sizes are read from the tensors' shapes. No variant needs a workspace, and each is bitwise repeatable.
#pragma once

#include <cmath>

#include "kernels/common/dense/elements.h"

namespace ks::corr_lookup {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

inline constexpr int kMaxLevels = 8;
inline constexpr int kMaxRadius = 32;
inline constexpr int kMaxSamples = (2 * kMaxRadius) + 1;
/// The most values under a window. A coordinate that is this far outside its row reads nothing at any level.
inline constexpr int kMaxSpan = (kMaxSamples + 1) << (kMaxLevels - 1);

/// The cells that one level reads for a coordinate.
struct Window {
  int first;       ///< the index of its first cell in the level, which may be outside it
  float fraction;  ///< sample k is (1 - fraction) * cell[first + k] + fraction * cell[first + k + 1]

  KS_HOST_DEVICE float blend(float lower, float upper) const {
    return ((1 - fraction) * lower) + (fraction * upper);
  }
};

struct Sizes {
  int batch, levels, channels;
  int taps;  ///< the samples of one level and channel: 2 * radius + 1
  int area, disparities;

  Sizes(const KsTensor& volume, const KsTensor& samples)
      : batch(extent(samples, 0)),
        levels(extent(samples, 1)),
        channels(extent(samples, 2)),
        taps(extent(samples, 3)),
        area(extent(samples, 4) * extent(samples, 5)),
        disparities(extent(volume, 4)) {}

  /// Of the whole batch. A pixel's index counts through the batch too.
  KS_HOST_DEVICE int pixels() const { return batch * area; }
  KS_HOST_DEVICE int windowCells() const { return taps + 1; }
  KS_HOST_DEVICE bool hasCell(int level, int cell) const { return cell >= 0 && cell < disparities >> level; }
  /// The offset of a row in the volume.
  KS_HOST_DEVICE int rowAt(int pixel, int channel) const {
    return ((pixel * channels) + channel) * disparities;
  }
  /// The offset of a pixel's first sample of level 0. Its next sample is `area` further on.
  KS_HOST_DEVICE int samplesAt(int pixel, int channel) const {
    return ((((pixel / area) * levels * channels) + channel) * taps * area) + (pixel % area);
  }
  KS_HOST_DEVICE int levelStride() const { return channels * taps * area; }

  /// Takes any float. One that is far outside the row, or NaN, gets a window that is just outside it.
  KS_HOST_DEVICE Window windowOf(float coordinate, int level) const {
    constexpr float kLow = -kMaxSpan;
    const auto high = static_cast<float>(disparities + kMaxSpan);
    const float x = coordinate > kLow && coordinate < high ? coordinate : kLow;
    const int cell = static_cast<int>(floorf(x)) >> level;
    return {cell - (taps / 2), (x * cellWeight(level)) - static_cast<float>(cell)};
  }

  /// 2^-level, the weight of each value in a cell's mean. It is made from its exponent, without a division.
  KS_HOST_DEVICE static float cellWeight(int level) { return sameBits<float>((127 - level) << 23); }
};

/// Rejects the numbers of levels and of samples that no variant takes.
inline KsStatus checkWindows(const KsTensor& samples) {
  if (samples.shape[1] > kMaxLevels) return {KS_UNSUPPORTED, "levels must be at most 8"};
  if (samples.shape[3] > kMaxSamples) return {KS_UNSUPPORTED, "radius must be at most 32"};
  if (samples.shape[3] % 2 == 0)
    return {KS_UNSUPPORTED, "the number of samples at a level must be odd, since it is 2 * radius + 1"};
  return kOk;
}

/// The arguments of the forward pass.
/// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct Args : Sizes {
  const T* volume;           ///< [pixels, channels, disparities]
  const float* coordinates;  ///< [pixels]
  T* samples;                ///< [batch, levels, channels, taps, area]

  explicit Args(const KsCall& call)
      : Sizes(call.inputs[0], call.outputs[0]),
        volume(inputOf<T>(call, 0)),
        coordinates(inputOf<float>(call, 1)),
        samples(outputOf<T>(call, 0)) {}
};

/// Checks the call, and calls `body` with its Args.
template <class Body>
KsStatus withCheckedArgs(const KsCall& call, Body body) {
  KS_TRY(checkWindows(call.outputs[0]));
  return withArgs<Args>(call, body);
}

}  // namespace ks::corr_lookup

namespace ks::corr_lookup_backward {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

using corr_lookup::Window;

/// The arguments of the backward pass, which does not need the volume.
/// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct Args : corr_lookup::Sizes {
  const T* gradient;  ///< of the samples
  const float* coordinates;
  T* volumeGradient;

  explicit Args(const KsCall& call)
      : Sizes(call.outputs[0], call.inputs[0]),
        gradient(inputOf<T>(call, 0)),
        coordinates(inputOf<float>(call, 1)),
        volumeGradient(outputOf<T>(call, 0)) {}

  /// The gradient that each value under a window's cell gets from that level. `first` is the offset of the
  /// pixel's first sample of level 0, and `slot` counts the window's cells from 0 to `taps`.
  KS_HOST_DEVICE float valueGradient(int first, int level, Window window, int slot) const {
    if (!hasCell(level, window.first + slot)) return 0;
    const T* samples = gradient + first + (level * levelStride());
    const float asLower = slot < taps ? widen(samples[slot * area]) : 0;
    const float asUpper = slot > 0 ? widen(samples[(slot - 1) * area]) : 0;
    return window.blend(asLower, asUpper) * cellWeight(level);
  }
};

/// Checks the call, and calls `body` with its Args.
template <class Body>
KsStatus withCheckedArgs(const KsCall& call, Body body) {
  KS_TRY(corr_lookup::checkWindows(call.inputs[0]));
  return withArgs<Args>(call, body);
}

}  // namespace ks::corr_lookup_backward
