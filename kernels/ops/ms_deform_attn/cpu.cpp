// The output rows are divided among threads, and a row's channels are vectorised with SIMD.
#include <algorithm>
#include <array>

#include "kernels/common/dense/simd.h"
#include "kernels/ops/ms_deform_attn/launchers.h"

namespace ks::ms_deform_attn {
namespace {

constexpr int kRowsPerTask = 512;

// Computes the channels of one output row from `first` on.
// @tparam Width The number of channels. It is a constant so that the sums stay in registers.
// @tparam T The element type: float, Half or BFloat16.
// @tparam S GivenSamples or FusedSamples.
template <int Width, class Simd, class T, class S>
void forwardChannels(Simd simd, const Args<T, S>& args, int row, int first) {
  const std::ptrdiff_t stride = args.pixelStride();
  const T* values = args.value + args.valueOffset(row) + first;
  int sample = row * args.rowSamples();
  const auto normaliser = args.template normaliserOf<Simd>(row);
  Floats<Width> sum{};
  LevelSpan level{};
  for (int index = 0; index < args.levels; ++index) {
    level = levelAfter(args, index, level);
    const auto anchor = args.anchorOf(args.queryOf(row), index, level);
    const T* value = values + (level.start * stride);
    for (int point = 0; point < args.points; ++point, ++sample) {
      const Corners corners = cornersAt(sampleAt<Simd>(args, sample, anchor, normaliser), level);
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        if (corners.pixel[i] < 0) continue;
        const T* pixel = value + (corners.pixel[i] * stride);
        simd.addScaled(sum.data(), corners.weight[i], pixel, Width);
      }
    }
  }
  T* output = args.output + (static_cast<std::ptrdiff_t>(row) * args.channels) + first;
  simd.convert(sum.data(), output, Width);
}

// Computes the channels from `first` on, in pieces of `Width` and then of each `Narrower` width in turn.
template <int Width, int... Narrower, class Simd, class T, class S>
void forwardPieces(Simd simd, const Args<T, S>& args, int row, int first) {
  for (; first + Width <= args.channels; first += Width) forwardChannels<Width>(simd, args, row, first);
  if constexpr (sizeof...(Narrower) > 0) forwardPieces<Narrower...>(simd, args, row, first);
}

template <class T, class S>
void forwardRows(const Args<T, S>& args, int begin, int end) {
  withSimd([=](auto simd) {
    for (int row = begin; row < end; ++row) forwardPieces<32, 16, 8, 7, 6, 5, 4, 3, 2, 1>(simd, args, row, 0);
  });
}

template <bool Fused>
KsStatus launch(const KsCall* call) {
  return withSamples<Args, Fused>(*call, [](const auto& args) {
    if (const char* error = levelsError(args)) return KsStatus{KS_UNSUPPORTED, error};
    const int rows = args.rows();
#pragma omp parallel for schedule(static) if (rows > kRowsPerTask)
    for (int begin = 0; begin < rows; begin += kRowsPerTask)
      forwardRows(args, begin, std::min(begin + kRowsPerTask, rows));
    return kOk;
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch<false>};

}  // namespace ks::ms_deform_attn

const KsKernel ks::fused_deform_attn::kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr,
                                                 ms_deform_attn::launch<true>};
