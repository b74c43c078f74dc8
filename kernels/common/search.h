// What ball queries and nearest neighbours have in common: each query wants the points with the smallest
// keys.
//
// An op's arguments derive from Search and add its rule:
//   Key                       an unsigned integer
//   key(distance, index)      rises with both; kNoKey for a point that is not wanted, or an index of -1. So
//   the
//                             key of a box's distance and lowest index is a bound on the keys in that box.
//   store(row, slot, key)     writes one neighbour
//   pad(row, slot, firstKey)  fills a slot that no point was found for
//   finish(row, found)        writes what there is once for a query
#pragma once

#include "kernels/common/clouds.h"
#include "kernels/common/index_array.h"

namespace ks {

template <class Key>
inline constexpr Key kNoKey = ~Key{0};

/// The keys that one pass over a cloud selects. More neighbours take more passes, each above the one before.
inline constexpr int kKeysPerPass = 256;

struct Search {
  Clouds points;
  Clouds queries;
  IndexArray indices;
  int neighbours;

  /// A row is one query of one cloud.
  KS_HOST_DEVICE int rows() const { return queries.batch * queries.count; }
  KS_HOST_DEVICE int cloudOf(int row) const { return row / queries.count; }
  /// The points that a row may find: none for a query past its cloud's length.
  KS_HOST_DEVICE int candidates(int row) const {
    const int cloud = cloudOf(row);
    return row - cloud * queries.count < queries.length(cloud) ? points.length(cloud) : 0;
  }
  KS_HOST_DEVICE std::size_t place(int row, int slot) const {
    return static_cast<std::size_t>(row) * neighbours + slot;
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
