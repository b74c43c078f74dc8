// A batched spatial index on the GPU, shared by fps, ball_query, knn and three_interpolate. It is a bounding
// volume hierarchy with a fan-out of one warp: a bucket holds 32 nearby points, a group holds 32 buckets, and
// a region holds 32 groups.
#pragma once

#include "kernels/common/clouds.h"
#include "kernels/common/device.cuh"

namespace ks {

constexpr int kFanOut = kWarp;
constexpr int kGroupPoints = kFanOut * kFanOut;

struct alignas(16) Node {
  Box box;
  int first;  ///< the lowest point index in the node, or -1 if it is empty
  int finitePoints;
};
static_assert(sizeof(Node) == 2 * sizeof(float4) && alignof(Node) == alignof(float4) &&
                  offsetof(Node, first) == 6 * sizeof(float),
              "loadNode reads a node as two float4");

/// Reads a node with two 16-byte loads through the read-only cache, so the build must have finished.
__device__ inline Node loadNode(const Node* node) {
  const float4 a = __ldg(reinterpret_cast<const float4*>(node));
  const float4 b = __ldg(reinterpret_cast<const float4*>(node) + 1);
  return {{{a.x, a.y, a.z}, {a.w, b.x, b.y}}, __float_as_int(b.z), __float_as_int(b.w)};
}

struct Cube {
  Point low;
  float side;
};

__device__ inline int indexOf(float4 point) { return __float_as_int(point.w); }
__device__ inline Box boxOf(float4 point) {
  return indexOf(point) < 0 ? emptyBox() : expandBox(emptyBox(), position(point));
}

struct BuildOptions {
  /// Optional values in device memory, written by an earlier kernel. The build is skipped unless one of them
  /// exceeds `wantedAbove`.
  const int* wanted = nullptr;
  int wantedCount = 0;
  int wantedAbove = 0;
};

/// The consecutive groups of one cloud. Its regions begin at the same place in their own array.
struct GroupRange {
  int first, count;
};

/// Each cloud is padded to a whole number of groups. Padding has the index -1, and is in no bounding box. The
/// workspace takes 33 bytes per padded point. Atomics decide which bucket a point lands in, so that varies
/// from run to run, and no result may depend on it.
///
/// In a packed batch, the build itself assigns the groups. It can leave out the short clouds, whose padding
/// would take more memory than their points.
struct SpatialIndex {
  int groupsPerCloud;  ///< in a packed batch, an upper bound
  int groupCapacity;
  int skippedLength;    ///< A packed cloud of at most this length has no groups.
  int* firstGroups;     ///< of each packed cloud, and then the end of the last; null in a padded batch
  int* groupOwners;     ///< the packed cloud of each group
  const int* groupEnd;  ///< the last of `firstGroups`
  float4* points;       ///< x, y, z, and the bits of the point's index in its cloud
  Node* buckets;
  Node* groups;
  Node* regions;  ///< If no cloud has more than one, their boxes are unbounded.
  int* built;     ///< zero if the build was skipped

  /// Temporary arrays of the build.
  struct Scratch {
    Cube* cubes;
    unsigned* places;
    int* ranks;
    int* bins[2];
    int* tileTotals[2];
    unsigned long long* crowding;  ///< for each cloud, the sum of the squared sizes of its crowded bins
    int* levels;                   ///< the number of levels of the sort that are known to be needed
  } scratch;

  __device__ GroupRange groupsOf(int cloud) const {
    if (firstGroups == nullptr) return {cloud * groupsPerCloud, groupsPerCloud};
    return {firstGroups[cloud], firstGroups[cloud + 1] - firstGroups[cloud]};
  }
  __device__ int cloudOf(int group) const {
    return firstGroups == nullptr ? group / groupsPerCloud : groupOwners[group];
  }
  __device__ int groupCount() const { return firstGroups == nullptr ? groupCapacity : *groupEnd; }

  void allocate(WorkspaceAllocator& allocator, const Clouds& clouds, int skippedPackedLength = 0);
  /// Queues the build, which is one cooperative launch.
  KsStatus build(const Clouds& clouds, const BuildOptions& options, cudaStream_t stream) const;
};

}  // namespace ks
