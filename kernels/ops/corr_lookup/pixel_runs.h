// How the CPU variants divide a call among threads.
#pragma once

#include "kernels/common/dense/simd.h"
#include "kernels/ops/corr_lookup/launchers.h"

namespace ks::corr_lookup {

/// One channel of consecutive pixels of one batch item. Its samples pass through a float32 tile, so that they
/// are converted and moved in whole vectors.
struct PixelRun {
  static constexpr int kMaxPixels = 32;
  /// By level and sample, and then by pixel.
  using Tile = std::array<Floats<kMaxPixels>, std::size_t{kMaxLevels} * kMaxSamples>;

  int firstPixel, pixels, channel;

  /// Calls visit(the tile's row, the offset of the first pixel's sample) for each level and sample.
  template <class Visit>
  void forEachSample(const Sizes& sizes, Visit visit) const {
    const int first = sizes.samplesAt(firstPixel, channel);
    for (int level = 0; level < sizes.levels; ++level) {
      for (int k = 0; k < sizes.taps; ++k)
        visit((level * sizes.taps) + k, first + (level * sizes.levelStride()) + (k * sizes.area));
    }
  }
};

/// Calls body(simd, run) for each run, on all threads.
template <class Body>
KsStatus forEachPixelRun(const Sizes& sizes, Body body) {
  const int runs = divideUp(sizes.area, PixelRun::kMaxPixels);
#pragma omp parallel for schedule(static)
  for (int task = 0; task < sizes.batch * runs * sizes.channels; ++task) {
    const int index = task / sizes.channels;
    const int place = index % runs * PixelRun::kMaxPixels;
    const PixelRun run{(index / runs * sizes.area) + place,
                       std::min(PixelRun::kMaxPixels, sizes.area - place), task % sizes.channels};
    withSimd([&](auto simd) { body(simd, run); });
  }
  return kOk;
}

/// The values of a row that lie under a coordinate's coarsest window. They may reach outside the row.
struct Span {
  int start, length;

  Span(const Sizes& sizes, float coordinate)
      : start(sizes.windowOf(coordinate, sizes.levels - 1).first * (1 << (sizes.levels - 1))),
        length(sizes.windowCells() << (sizes.levels - 1)) {}
};

/// The loops over a span's cells take this many at a time, with no remainder loop.
inline constexpr int kCellsAtOnce = 8;
/// A span's cells at one level, with room for the last step of such a loop.
using SpanCells = Floats<kMaxSpan + (2 * kCellsAtOnce)>;

}  // namespace ks::corr_lookup
