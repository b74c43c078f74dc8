// The output rows are divided among threads, and a row's channels are vectorised with SIMD.
#include <algorithm>
#include <array>

#include "kernels/ops/ms_deform_attn/launchers.h"

namespace ks::ms_deform_attn {
namespace {

constexpr int kRowsPerTask = 512;

// Computes the channels of one output row from `first` on.
// @tparam Width The number of channels. It is a constant so that the sums stay in registers.
// @tparam T The element type: float, Half or BFloat16.
template <int Width, class T>
[[gnu::always_inline]] inline void forwardChannels(const Args<T>& args, int row, int first) {
  const std::ptrdiff_t stride = args.pixelStride();
  const T* values = args.value + args.valueOffset(row) + first;
  std::ptrdiff_t sample = static_cast<std::ptrdiff_t>(row) * args.levels * args.points;
  std::array<float, Width> sum{};
  LevelSpan level{};
  for (int index = 0; index < args.levels; ++index) {
    level = levelAfter(args, index, level);
    const T* value = values + (level.start * stride);
    for (int point = 0; point < args.points; ++point, ++sample) {
      const Corners corners = cornersAt(args.locations[2 * sample], args.locations[(2 * sample) + 1],
                                        args.weights[sample], level.width, level.height);
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        if (corners.pixel[i] < 0) continue;
        const T* pixel = value + (corners.pixel[i] * stride);
#pragma omp simd
        for (int c = 0; c < Width; ++c) sum[c] += corners.weight[i] * widen(pixel[c]);
      }
    }
  }
  T* output = args.output + (static_cast<std::ptrdiff_t>(row) * args.channels) + first;
#pragma omp simd
  for (int c = 0; c < Width; ++c) output[c] = narrow<T>(sum[c]);
}

// Computes the channels from `first` on, in pieces of `Width` and then of each `Narrower` width in turn.
template <int Width, int... Narrower, class T>
[[gnu::always_inline]] inline void forwardPieces(const Args<T>& args, int row, int first) {
  for (; first + Width <= args.channels; first += Width) forwardChannels<Width>(args, row, first);
  if constexpr (sizeof...(Narrower) > 0) forwardPieces<Narrower...>(args, row, first);
}

template <class T>
KS_SIMD_TEMPLATE void forwardRows(const Args<T>& args, int begin, int end) {
  for (int row = begin; row < end; ++row) forwardPieces<32, 16, 8, 7, 6, 5, 4, 3, 2, 1>(args, row, 0);
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [](const auto& args) {
    if (const char* error = levelsError(args)) return KsStatus{KS_UNSUPPORTED, error};
    const int rows = args.rows();
#pragma omp parallel for schedule(static) if (rows > kRowsPerTask)
    for (int begin = 0; begin < rows; begin += kRowsPerTask)
      forwardRows(args, begin, std::min(begin + kRowsPerTask, rows));
    return kOk;
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::ms_deform_attn
