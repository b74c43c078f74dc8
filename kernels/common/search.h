// The search that ball_query and knn share: for each query, select the K points with the smallest keys.
//
// An op's arguments derive from Search, and define these members:
//
//   Key                       An unsigned integer type.
//   kOrdersByDistance         Whether Key has 64 bits, of which the high word is the squared distance.
//   key(distance, index)      The key of a point. It is kNoKey for a point that is not wanted, or index -1.
//   store(row, slot, key)     Writes one neighbour.
//   pad(row, slot, firstKey)  Fills a slot for which no point was found.
//   finish(row, found)        Writes the outputs that exist once per query.
//
// A key must not decrease when the distance or the index increases. The key of a box's distance and its
// lowest index is then a lower bound on the keys inside it. That lets a search skip whole boxes, even inside
// a dense ball or among duplicate points.
#pragma once

#include "kernels/common/clouds.h"
#include "kernels/common/index_array.h"

namespace ks {

template <class Key>
inline constexpr Key kNoKey = ~Key{0};

/// The number of keys that one pass over a cloud selects. A larger K takes several passes, each of which
/// starts above the largest key of the previous one.
inline constexpr int kKeysPerPass = 256;

struct Search {
  Clouds points;
  Clouds queries;
  IndexArray indices;
  int neighbours;

  /// A row is one query of one cloud.
  KS_HOST_DEVICE int rows() const { return queries.rows(); }
  KS_HOST_DEVICE int cloudOf(int row) const { return queries.cloudOf(row); }
  /// The number of points that a row searches. It is zero for a padding query, which is past `query_lengths`.
  KS_HOST_DEVICE int candidates(int row) const {
    const int cloud = cloudOf(row);
    return row - queries.firstRow(cloud) < queries.length(cloud) ? points.length(cloud) : 0;
  }
  KS_HOST_DEVICE std::size_t place(int row, int slot) const {
    return (static_cast<std::size_t>(row) * neighbours) + slot;
  }
  /// Stores the index of a point in the row's cloud.
  KS_HOST_DEVICE void storeIndex(int row, int slot, int index) const {
    indices.store(place(row, slot), points.isPacked() ? points.starts[queries.owners[row]] + index : index);
  }
};

/// The call's first inputs are points, queries, lengths and query_lengths.
inline KsStatus unpackSearch(const KsCall& call, const KsTensor& indices, Search* search) {
  KS_TRY(unpackClouds(call.inputs[0], call.inputs[2], &search->points));
  KS_TRY(unpackClouds(call.inputs[1], call.inputs[3], &search->queries));
  if (search->points.batch != search->queries.batch) return {KS_FAILED, "points and queries differ in batch"};
  if (indices.shape[2] < 1 || indices.shape[2] > kMaxRows)
    return {KS_FAILED, "neighbours must be from 1 to 2^30"};
  search->indices = IndexArray::of(indices);
  search->neighbours = static_cast<int>(indices.shape[2]);
  return kOk;
}

}  // namespace ks
