#pragma once

#include "kernels/common/distance.h"

namespace ks {

/// The limit on the points in a batch. It is half of int's range, so that an index cannot overflow when
/// padding or a loop's stride is added to it.
inline constexpr std::int64_t kMaxRows = 1 << 30;

static_assert(sizeof(Point) == 3 * sizeof(float) && alignof(Point) == alignof(float),
              "a [B,N,3] tensor is read as an array of points");

/// A batch of clouds, each padded to `count` points.
struct Clouds {
  const Point* points;
  const std::int64_t* lengths;  ///< the number of points in each cloud, or null if all have `count`
  int batch;
  int count;

  KS_HOST_DEVICE const Point* cloud(int b) const { return points + (static_cast<std::size_t>(b) * count); }
  /// The number of points in cloud `b`. It is clamped to [0, count], because a GPU launcher cannot validate
  /// `lengths` without synchronising.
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
