#pragma once

#include "kernels/common/distance.h"

namespace ks {

/// The limit on the points in a batch. It is half of int's range, so that an index cannot overflow when
/// padding or a loop's stride is added to it.
inline constexpr std::int64_t kMaxRows = 1 << 30;

static_assert(sizeof(Point) == 3 * sizeof(float) && alignof(Point) == alignof(float),
              "a [B,N,3] tensor is read as an array of points");

/// The last of [0, count) whose position is at most `target`, or 0. The positions must not decrease.
template <class PositionOf>
KS_HOST_DEVICE int lastAtOrBefore(int count, int target, PositionOf positionOf) {
  int low = 0;
  for (int high = count; high - low > 1;) {
    const int middle = low + ((high - low) / 2);
    if (positionOf(middle) <= target) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

/// A fixed number of consecutive rows of one cloud, as the unit of work of a block or a warp.
struct RowTile {
  int cloud;
  int rank;   ///< among the cloud's tiles. The last ones may lie past its rows.
  int tiles;  ///< of the cloud
};

/// The division of a tensor's rows among the clouds of a batch. In a padded batch, each cloud has `count`
/// rows. In a packed batch, tables in the launcher's workspace give each cloud's rows, and the host knows
/// only their total. kernels/ops/packed fills those tables, and they are valid whatever the caller passes.
struct Segments {
  int batch;
  int count;                    ///< in a packed batch, an upper bound on a cloud's rows
  int packedRows = -1;          ///< negative in a padded batch
  const int* starts = nullptr;  ///< the first row of each packed cloud, and then the end of the last
  const int* owners = nullptr;  ///< the cloud of each packed row. Only queries have it.

  KS_HOST_DEVICE bool isPacked() const { return packedRows >= 0; }
  KS_HOST_DEVICE int rows() const { return isPacked() ? packedRows : batch * count; }
  KS_HOST_DEVICE int firstRow(int b) const { return isPacked() ? starts[b] : b * count; }
  /// The rows of cloud `b`, including its padding.
  KS_HOST_DEVICE int extent(int b) const { return isPacked() ? starts[b + 1] - starts[b] : count; }
  KS_HOST_DEVICE int cloudOf(int row) const { return isPacked() ? owners[row] : row / count; }

  /// The number of tiles of `size` rows that cover every cloud, with at least `spare` more for each.
  KS_HOST_DEVICE int tiles(int size, int spare = 0) const {
    return isPacked() ? (packedRows / size) + (batch * (1 + spare)) : batch * (divideUp(count, size) + spare);
  }
  /// One of those tiles. A packed cloud's first tile follows from its first row, so no table is needed.
  KS_HOST_DEVICE RowTile tileAt(int tile, int size, int spare = 0) const {
    if (!isPacked()) {
      const int perCloud = divideUp(count, size) + spare;
      return {tile / perCloud, tile % perCloud, perCloud};
    }
    const auto firstTile = [&](int b) { return (starts[b] / size) + (b * (1 + spare)); };
    const int b = lastAtOrBefore(batch, tile, firstTile);
    return {b, tile - firstTile(b), firstTile(b + 1) - firstTile(b)};
  }
};

/// A batch of clouds, padded or packed.
struct Clouds : Segments {
  const Point* points;
  const std::int64_t* lengths;  ///< the number of points in each padded cloud, or null if none has padding

  KS_HOST_DEVICE const Point* cloud(int b) const { return points + firstRow(b); }
  /// The number of points in cloud `b`. It is clamped to [0, count], because a GPU launcher cannot validate
  /// `lengths` without synchronising.
  KS_HOST_DEVICE int length(int b) const {
    if (lengths == nullptr || lengths[b] > count) return extent(b);
    return lengths[b] < 0 ? 0 : static_cast<int>(lengths[b]);
  }
  /// What is added to an index of cloud `b` in an output: packed clouds are indexed by their rows.
  KS_HOST_DEVICE int indexBase(int b) const { return isPacked() ? starts[b] : 0; }
};

inline KsStatus unpackClouds(const KsTensor& points, const KsTensor& lengths, Clouds* clouds) {
  if (points.shape[0] < 1) return {KS_FAILED, "the batch is empty"};
  if (points.shape[1] < 1) return {KS_FAILED, "a cloud has no points"};
  if (points.shape[0] * points.shape[1] > kMaxRows)
    return {KS_UNSUPPORTED, "more than 2^30 points in a batch"};
  *clouds = {{static_cast<int>(points.shape[0]), static_cast<int>(points.shape[1])},
             static_cast<const Point*>(points.data),
             static_cast<const std::int64_t*>(lengths.data)};
  return kOk;
}

}  // namespace ks
