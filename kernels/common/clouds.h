#pragma once

#include "kernels/common/distance.h"

namespace ks {

/// Half of int's range, so that padding and loop strides cannot overflow either.
inline constexpr std::int64_t kMaxRows = 1 << 30;

/// A batch of clouds, each in `count` slots.
struct Clouds {
  const Point* points;
  const std::int64_t* lengths;  ///< null if every cloud fills its slots
  int batch;
  int count;

  KS_HOST_DEVICE const Point* cloud(int b) const { return points + static_cast<std::size_t>(b) * count; }
  /// Clamped, since a GPU launcher cannot check `lengths` beforehand.
  KS_HOST_DEVICE int length(int b) const {
    if (lengths == nullptr || lengths[b] > count) return count;
    return lengths[b] < 0 ? 0 : static_cast<int>(lengths[b]);
  }
};

inline KsStatus unpackClouds(const KsTensor& points, const KsTensor& lengths, Clouds* clouds) {
  if (points.shape[0] < 1) return {KS_FAILED, "the batch is empty"};
  if (points.shape[1] < 1) return {KS_FAILED, "a cloud has no points"};
  if (points.shape[0] * points.shape[1] > kMaxRows)
    return {KS_UNSUPPORTED, "more than 2^30 points in a batch"};
  *clouds = {static_cast<const Point*>(points.data), static_cast<const std::int64_t*>(lengths.data),
             static_cast<int>(points.shape[0]), static_cast<int>(points.shape[1])};
  return kOk;
}

}  // namespace ks
