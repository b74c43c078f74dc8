// For each pixel, the values under the coarsest window are converted to float32 once. Each level is sampled
// from them, and then they are halved in place to make the next.
#include "kernels/ops/corr_lookup/pixel_runs.h"

namespace ks::corr_lookup {
namespace {

// The windows are far apart and at places that the hardware cannot predict.
constexpr int kPrefetchDistance = 4;
constexpr int kCacheLineBytes = 64;

template <class T>
void prefetch(const Args<T>& args, int pixel, int channel) {
  const Span span(args, args.coordinates[pixel]);
  const T* row = args.volume + args.rowAt(pixel, channel);
  const int end = std::min(span.start + span.length, args.disparities);
  for (int d = std::max(span.start, 0); d < end; d += kCacheLineBytes / sizeof(T))
    __builtin_prefetch(row + d);
}

// Replaces the first `count` cells by the means of pairs.
void halve(SpanCells& cells, int count) {
  for (int first = 0; first < count; first += kCellsAtOnce) {
    Floats<kCellsAtOnce> means;
#pragma omp simd
    for (int i = 0; i < kCellsAtOnce; ++i)
      means[i] = 0.5F * (cells[2 * (first + i)] + cells[(2 * (first + i)) + 1]);
    FloatRegister<kCellsAtOnce>(means.data()).store(&cells[first]);
  }
}

// @tparam T The element type: float, Half or BFloat16.
template <class S, class T>
void lookUpRun(S simd, const Args<T>& args, const PixelRun& run) {
  PixelRun::Tile tile;
  SpanCells cells;
  std::fill_n(&cells[Span(args, 0).length], 2 * kCellsAtOnce, 0.0F);
  for (int i = 0; i < run.pixels; ++i) {
    const int pixel = run.firstPixel + i;
    prefetch(args, std::min(pixel + kPrefetchDistance, args.pixels() - 1), run.channel);
    const float coordinate = args.coordinates[pixel];
    const Span span(args, coordinate);
    simd.widenRange(args.volume + args.rowAt(pixel, run.channel), 0, args.disparities, span.start,
                    span.length, cells.data());
    for (int level = 0; level < args.levels; ++level) {
      const int start = span.start >> level;
      if (level > 0) halve(cells, span.length >> level);
      // The values at the row's end that do not fill a cell are dropped.
      if (const int partial = (args.disparities >> level) - start;
          partial >= 0 && partial < span.length >> level)
        cells[partial] = 0;
      const Window window = args.windowOf(coordinate, level);
      const float* lower = &cells[window.first - start];
      for (int k = 0; k < args.taps; ++k)
        tile[(level * args.taps) + k][i] = window.blend(lower[k], lower[k + 1]);
    }
  }
  run.forEachSample(args,
                    [&](int row, int at) { simd.convert(tile[row].data(), args.samples + at, run.pixels); });
}

KsStatus launch(const KsCall* call) {
  return withCheckedArgs(*call, [](const auto& args) {
    return forEachPixelRun(args, [&](auto simd, const PixelRun& run) { lookUpRun(simd, args, run); });
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::corr_lookup
