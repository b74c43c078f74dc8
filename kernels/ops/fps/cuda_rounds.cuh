// Exact farthest point sampling, many picks at a time: what its kernels share.
//
// A point's key is its squared distance to the picks so far, then its index, lowest first. The sequential
// result is the points in descending order of the keys that they have when picked. So picks may be made in
// any order, as long as each is made with its final key, and sorted afterwards. A round has three phases:
//
//  collect  The candidates are all points whose keys reach a threshold. Any threshold gives the same result.
//  test     A candidate p is safe if no point with a larger key is nearer to p than p's distance: nothing
//           that precedes p can then lower it. Every such point is itself a candidate, so it is enough to
//           test all pairs of candidates. All safe ones are picked at once. The one with the largest key is
//           always safe, so every round makes progress.
//  lower    A pick lowers a distance only to values strictly under its own. A point that precedes the pick in
//           the sequential order is at least that far from it, and so is left alone.
//
// Rounds end when enough picks lie above every key that is left, or when every distance is zero. Then only
// duplicates and non-finite points remain, and those follow in index order.
#pragma once

#include <climits>

#include "kernels/common/spatial_index.cuh"
#include "kernels/ops/fps/launchers.h"

namespace ks::fps {

using Key = unsigned long long;

/// A larger key is picked earlier. The index is inverted so that the lowest one wins a tie.
__device__ inline Key makeKey(float distance, int index) {
  return (static_cast<Key>(__float_as_uint(distance)) << 32) | ~static_cast<unsigned>(index);
}
__device__ inline float distanceOf(Key key) { return __uint_as_float(key >> 32); }
__device__ inline int keyedIndex(Key key) { return ~static_cast<unsigned>(key); }

/// The distance of a point of the index after the first pick. It is zero for padding and non-finite points.
__device__ inline float firstDistance(float4 point, Point first) {
  const bool counts = indexOf(point) >= 0 && isFinite(position(point));
  return counts ? fminf(INFINITY, squaredDistance(position(point), first)) : 0;  // never NaN
}

/// Candidates and picks are held as their position and their distance.
__device__ inline float4 withDistance(Point p, float distance) {
  return make_float4(p.x, p.y, p.z, distance);
}

/// Whether `other`, if it is picked first, lowers the candidate's distance.
__device__ inline bool isWithin(float4 other, float4 candidate) {
  return squaredDistance(position(other), position(candidate)) < candidate.w;
}

__device__ inline bool reaches(float4 pick, const Box& box) {
  return squaredDistance(box, position(pick)) < pick.w;
}

__device__ inline float lowered(float distance, Point p, float4 pick) {
  const float toPick = squaredDistance(p, position(pick));
  return toPick < pick.w ? fminf(distance, toPick) : distance;
}

/// The point of a bucket that this lane holds. Each bucket is rotated by a hash, so that even on a lattice
/// the lanes hold a random partition of the cloud.
__device__ inline int rotatedLane(int bucket) { return (laneId() + (hashed(bucket) >> 27)) % kWarp; }

/// The threshold is the lowest of 32 maxima, once this many lower ones have been dropped.
constexpr int kDroppedMaxima = 2;
/// The mean number of keys that then reach it. As in the coupon collector's problem, it is the sum of 32 / i
/// for i from kDroppedMaxima + 1 to 32.
constexpr int kMeanCandidates = 82;

/// Chooses a round's threshold from the largest key in each of 32 random parts of a set of points, one for
/// each lane. Being an order statistic, it depends neither on the scale of the distances nor on their ties.
/// No distance of zero reaches it.
__device__ inline Key thresholdOf(Key maximum) {
  const Key largest = warpMax(maximum);
#pragma unroll
  for (int i = 0; i < kDroppedMaxima; ++i) maximum = maximum == warpMin(maximum) ? largest : maximum;
  return max(warpMin(maximum), Key{1} << 32);
}

/// The clouds that one launch samples. The host does not know the lengths of a packed batch, so it queues a
/// kernel for each range of the longest, and all but one of those return at once.
struct Selection {
  int longestAbove = -1, longestUpTo = INT_MAX;
  int lengthAbove = -1, lengthUpTo = INT_MAX;

  __device__ bool applies(const Args& args) const {
    return !args.isPacked() || (*args.longest > longestAbove && *args.longest <= longestUpTo);
  }
  __device__ bool takes(const Args& args, int cloud) const {
    return !args.isPacked() ||
           (applies(args) && args.length(cloud) > lengthAbove && args.length(cloud) <= lengthUpTo);
  }
};

/// The keys of each cloud's picks after the first, in the order of the rounds, which is nearly descending.
struct PickLists {
  /// The extremes of a chunk of 32 consecutive keys.
  struct alignas(16) Extremes {
    Key low, high;
  };

  Segments clouds;  ///< A list has room for a key for each row of its cloud.
  Key* keys;
  Extremes* chunks;
  int* sizes;
  unsigned* taken;  ///< a bit for each point, for `storeInOrder`

  void allocate(WorkspaceAllocator& allocator, const Args& args);
  /// Queues the kernel that writes the op's output.
  KsStatus storeInOrder(const Args& args, Selection selection, cudaStream_t stream) const;

  __device__ int firstChunk(int cloud) const { return (clouds.firstRow(cloud) / kWarp) + cloud; }
  __device__ Key* keysOf(int cloud) const { return keys + clouds.firstRow(cloud); }
  __device__ Extremes* chunksOf(int cloud) const { return chunks + firstChunk(cloud); }

  /// Counts the picks above the largest remaining key, whose places in the result are final. The whole block
  /// must call it.
  __device__ int countSettled(int cloud, int size, Key largest) const {
    int settled = 0;
    for (int base = 0; base < size; base += blockDim.x) {
      const int i = base + threadIdx.x;
      settled += __syncthreads_count(i < size && keysOf(cloud)[i] > largest);
    }
    return settled;
  }

  /// Completes a cloud's list. Each of `warps` warps must call it, with its own `rank`.
  __device__ void close(int cloud, int size, int rank, int warps) const {
    if (rank == 0 && laneId() == 0) sizes[cloud] = size;
    for (int chunk = rank; chunk * kWarp < size; chunk += warps) {
      const Key key = keysOf(cloud)[min((chunk * kWarp) + laneId(), size - 1)];
      const Extremes extremes{warpMin(key), warpMax(key)};
      if (laneId() == 0) chunksOf(cloud)[chunk] = extremes;
    }
  }
};

/// What every kernel of the rounds has in its workspace.
struct Rounds {
  SpatialIndex index;
  PickLists lists;
};

/// The rounds inside one block for each cloud (cuda_block_rounds.cu), which holds up to this many points.
constexpr int kMaxBlockRoundsPoints = 12288;
/// @param longest An upper bound on the lengths of the selected clouds.
KsStatus launchBlockRounds(const Args& args, const Rounds& rounds, int longest, Selection selection,
                           cudaStream_t stream);

/// The rounds across a team of blocks for each cloud (cuda_team_rounds.cu), for any size. They sample every
/// cloud that is in the index.
struct TeamRounds {
  struct Counters;

  float* distances;  ///< one for each thread of each group; zero once picked
  float4* candidates;
  int* candidateIndices;
  float4* picks;       ///< those of this round
  Counters* counters;  ///< of each cloud, at its first group

  void allocate(WorkspaceAllocator& allocator, const Args& args, const SpatialIndex& index);
  KsStatus launch(const Args& args, const Rounds& rounds, Selection selection, cudaStream_t stream) const;
};

}  // namespace ks::fps
