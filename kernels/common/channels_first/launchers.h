// The gather of features [B,C,N] that have their channels first, shared by group_channels_first and
// interpolate_channels_first. Their backward passes are in kernels/common/scatter.
//
// A plane is one channel of one cloud, and a column is one place in each plane of the result. Grouping copies
// one point to each column. Interpolation adds three, as (w0*a + w1*b) + w2*c in float32 with every product
// rounded. A point whose index is out of range counts as zero. Every variant gives the same bits on every
// run, and none needs a workspace.
#pragma once

#include "kernels/common/clouds.h"
#include "kernels/common/dense/elements.h"
#include "kernels/common/index_array.h"

namespace ks::channels_first {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

/// The points that make up one column, with -1 for an index that is out of range.
/// @tparam Taps Their number: 1 for grouping, and 3 for interpolation.
template <int Taps>
struct Column {
  int point[Taps];     // NOLINT(*-avoid-c-arrays): std::array is not for device code
  float weight[Taps];  // NOLINT(*-avoid-c-arrays)

  /// `feature(tap)` gives the feature of that point. It must also be safe to call for a point of -1.
  template <class T, class Feature>
  KS_CONVERSION T combine(Feature feature) const {
    const auto at = [&](int tap) {
      const T value = feature(tap);
      return point[tap] < 0 ? T{} : value;
    };
    if constexpr (Taps == 1) {
      return at(0);
    } else {
      return narrow<T>((roundedProduct(weight[0], widen(at(0))) + roundedProduct(weight[1], widen(at(1)))) +
                       roundedProduct(weight[2], widen(at(2))));
    }
  }
};

/// The arguments of a call.
/// @tparam T The element type: float, Half or BFloat16.
template <class T, int Taps>
struct Args {
  const T* features;     ///< [batch, channels, count]
  IndexArray indices;    ///< [batch, columns, Taps]
  const float* weights;  ///< likewise, or null for grouping
  T* result;             ///< [batch, channels, columns]
  int batch, channels, count, columns;

  explicit Args(const KsCall& call)
      : features(inputOf<T>(call, 0)),
        indices(IndexArray::of(call.inputs[1])),
        weights(Taps == 1 ? nullptr : inputOf<float>(call, 2)),
        result(outputOf<T>(call, 0)),
        batch(extent(call.inputs[0], 0)),
        channels(extent(call.inputs[0], 1)),
        count(extent(call.inputs[0], 2)),
        columns(extent(call.inputs[1], 1) * extent(call.inputs[1], 2) / Taps) {}

  KS_HOST_DEVICE Column<Taps> columnOf(int cloud, int column) const {
    const int first = ((cloud * columns) + column) * Taps;
    Column<Taps> found{};
    for (int tap = 0; tap < Taps; ++tap) {
      found.point[tap] = indices.load(first + tap, count);
      found.weight[tap] = Taps == 1 ? 1 : weights[first + tap];
    }
    return found;
  }
  KS_HOST_DEVICE const T* featuresOf(int cloud, int channel) const {
    return features + (static_cast<std::size_t>((cloud * channels) + channel) * count);
  }
  KS_HOST_DEVICE T* resultOf(int cloud, int channel) const {
    return result + (static_cast<std::size_t>((cloud * channels) + channel) * columns);
  }
};

/// Checks the sizes, and calls `body` with the call's Args.
template <class Body>
KsStatus withArgs(const KsCall& call, Body body) {
  const std::int64_t* features = call.inputs[0].shape;
  const std::int64_t entries = ks_elements(&call.inputs[1]);
  if (entries < 1 || features[1] < 1 || features[2] < 1) return {KS_FAILED, "features or indices are empty"};
  if (entries > kMaxRows || features[0] * features[1] > kMaxRows || features[2] > kMaxRows)
    return {KS_UNSUPPORTED, "more than 2^30 points, indices or channels"};
  return withElementType(call.outputs[0], [&](auto element) {
    using T = decltype(element);
    return call.input_count > 2 ? body(Args<T, 3>(call)) : body(Args<T, 1>(call));
  });
}

}  // namespace ks::channels_first
