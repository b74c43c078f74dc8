// For each pixel, the gradient under the coarsest window is built in float32, from the coarsest level to the
// finest: each cell is repeated in place for its two halves, and that level's window is added. The row is
// then written once, with zeros on both sides.
#include "kernels/ops/corr_lookup/pixel_runs.h"

namespace ks::corr_lookup_backward {
namespace {

using corr_lookup::kCellsAtOnce;
using corr_lookup::PixelRun;
using corr_lookup::Span;
using corr_lookup::SpanCells;

// Repeats each of the first `count` cells. It starts at the end, so that none is overwritten before its turn.
void repeat(SpanCells& cells, int count) {
  for (int first = (count - 1) / kCellsAtOnce * kCellsAtOnce; first >= 0; first -= kCellsAtOnce) {
    Floats<kCellsAtOnce> coarse;
    FloatRegister<kCellsAtOnce>(&cells[first]).store(coarse.data());
#pragma omp simd
    for (int i = 0; i < kCellsAtOnce; ++i) {
      cells[2 * (first + i)] = coarse[i];
      cells[(2 * (first + i)) + 1] = coarse[i];
    }
  }
}

// Leaves the gradient of each value of the span in `cells`. The pixel is the tile's column `column`.
void sumOverLevels(const corr_lookup::Sizes& sizes, const PixelRun::Tile& tile, int column, float coordinate,
                   SpanCells& cells) {
  const Span span(sizes, coordinate);
  std::fill_n(cells.data(), sizes.windowCells(), 0.0F);
  for (int level = sizes.levels - 1; level >= 0; --level) {
    const Window window = sizes.windowOf(coordinate, level);
    const float weight = corr_lookup::Sizes::cellWeight(level);
    float* sums = &cells[window.first - (span.start >> level)];
    float asUpper = 0;
    for (int slot = 0; slot <= sizes.taps; ++slot) {
      const float asLower = slot < sizes.taps ? tile[(level * sizes.taps) + slot][column] : 0;
      if (sizes.hasCell(level, window.first + slot)) sums[slot] += window.blend(asLower, asUpper) * weight;
      asUpper = asLower;
    }
    if (level > 0) repeat(cells, span.length >> level);
  }
}

// @tparam T The element type: float, Half or BFloat16.
template <class S, class T>
void differentiateRun(S simd, const Args<T>& args, const PixelRun& run) {
  PixelRun::Tile tile;
  run.forEachSample(args,
                    [&](int row, int at) { simd.convert(args.gradient + at, tile[row].data(), run.pixels); });
  SpanCells cells;
  std::fill_n(cells.data(), args.windowCells() + kCellsAtOnce, 0.0F);
  for (int i = 0; i < run.pixels; ++i) {
    const float coordinate = args.coordinates[run.firstPixel + i];
    const Span span(args, coordinate);
    const int begin = std::clamp(span.start, 0, args.disparities);
    const int end = std::clamp(span.start + span.length, begin, args.disparities);
    T* row = args.volumeGradient + args.rowAt(run.firstPixel + i, run.channel);
    std::memset(row, 0, begin * sizeof(T));
    if (begin < end) {
      sumOverLevels(args, tile, i, coordinate, cells);
      simd.convert(&cells[begin - span.start], row + begin, end - begin);
    }
    std::memset(row + end, 0, (args.disparities - end) * sizeof(T));
  }
}

KsStatus launch(const KsCall* call) {
  return withCheckedArgs(*call, [](const auto& args) {
    return forEachPixelRun(args, [&](auto simd, const PixelRun& run) { differentiateRun(simd, args, run); });
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::corr_lookup_backward
