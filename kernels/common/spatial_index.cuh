// A batched spatial index on the GPU: each cloud's points in buckets of 32 neighbours, in groups of 32
// buckets.
#pragma once

#include "kernels/common/device.cuh"

namespace ks {

constexpr int kBucketPoints = kWarp;
constexpr int kGroupBuckets = kWarp;
constexpr int kGroupPoints = kBucketPoints * kGroupBuckets;

/// A radix sort of 64-bit keys with 32-bit values, stable, over buffers in the caller's workspace.
struct PairSort {
  unsigned long long* keys[2];
  int* values[2];
  void* scratch;
  std::size_t scratchBytes;
  int count;

  KsStatus carve(Carver& carver, int items);
  /// Sorts keys[0] and values[0], by the keys' low `bits`, and says where the sorted values are.
  KsStatus run(int bits, cudaStream_t stream, const int** sorted) const;
};

/// The bits that tell `count` things apart.
inline int bitsFor(int count) { return count <= 1 ? 0 : 32 - __builtin_clz(count - 1); }

/// Every cloud is padded to whole groups. Padding has the index -1 and lies in no box.
struct SpatialIndex {
  int groupsPerCloud;
  float4* points;  ///< x, y, z, and the bits of the point's index in its cloud
  Box* bucketBoxes;
  Box* groupBoxes;
  unsigned* cloudBounds;
  PairSort sort;  ///< free for other use once the index is built

  KsStatus carve(Carver& carver, int batch, int count);
  /// `lengths` may be null.
  KsStatus build(const Point* clouds, const std::int64_t* lengths, int batch, int count,
                 cudaStream_t stream) const;
};

}  // namespace ks
