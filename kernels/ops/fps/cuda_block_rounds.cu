// Farthest point sampling in rounds (cuda_rounds.cuh), for clouds that fit in the registers of one block.
//
// A round makes dozens of picks for three barriers. The points come in the order of the spatial index
// (spatial_index.cuh), so a leaf of 128 consecutive ones has a small bounding box, and most picks miss it.
//
//   block   one cloud
//   warp    every 16th leaf, which spreads the work of nearby picks; in `test`, every 16th candidate
//   lane    4 points of each of those leaves, with their distances; in `test` and in culling, one candidate
//
// Alignment: all vector accesses are to the workspace, whose arrays the WorkspaceAllocator aligns.
#include "kernels/ops/fps/cuda_rounds.cuh"

namespace ks::fps {
namespace {

constexpr int kWarps = 16;
constexpr int kThreads = kWarps * kWarp;
constexpr int kLeafBuckets = 4;
// The points that one leaf in each warp adds up to.
constexpr int kLayerPoints = kThreads * kLeafBuckets;
// A round very seldom has more candidates than this, and then makes a single pick.
constexpr int kMaxCandidates = 256;
static_assert(kMaxBlockRoundsPoints <= (1 << 16), "the indices are held in 16 bits");

// @tparam Leaves The number of leaves in each warp's registers.
template <int Leaves>
struct Shared {
  struct alignas(8) LeafIndices {
    unsigned short of[kLeafBuckets];
  };

  float4 candidates[kMaxCandidates];
  int candidateIndices[kMaxCandidates];
  unsigned blocked[kMaxCandidates / kWarp];  // a bit for each candidate
  int collected;                             // the candidates of all rounds so far
  Key maxima[kWarps][kWarp];
  Node leaves[Leaves][kWarps];
  LeafIndices indices[Leaves][kThreads];
};

// One thread's part of a cloud. The whole block must call every member function together.
// @tparam Leaves The number of leaves in each warp's registers.
template <int Leaves>
class Sampler {
 public:
  __device__ Sampler(const Args& args, const SpatialIndex& index, Shared<Leaves>& shared) : shared_(shared) {
    const int cloud = blockIdx.x;
    const GroupRange groups = index.groupsOf(cloud);
    const int buckets = groups.count * kFanOut;
    const float4* sorted = index.points + (static_cast<std::size_t>(groups.first) * kGroupPoints);
    const Point first = args.cloud(cloud)[args.first(cloud)];
#pragma unroll
    for (int leaf = 0; leaf < Leaves; ++leaf) {
      Box box = emptyBox();
#pragma unroll
      for (int i = 0; i < kLeafBuckets; ++i) {
        const int bucket = (((leaf * kWarps) + warpId()) * kLeafBuckets) + i;
        const float4 point = bucket < buckets ? sorted[(bucket * kFanOut) + rotatedLane(bucket)]
                                              : make_float4(0, 0, 0, __int_as_float(-1));
        points_[leaf][i] = position(point);
        distances_[leaf][i] = firstDistance(point, first);
        shared_.indices[leaf][threadIdx.x].of[i] = indexOf(point);
        if (distances_[leaf][i] > 0) box = expandBox(box, position(point));
      }
      box = warpUnion(box);
      if (laneId() == 0) shared_.leaves[leaf][warpId()].box = box;
    }
    if (threadIdx.x == 0) shared_.collected = 0;
  }

  // Returns the number of picks that it has written to the cloud's list.
  __device__ int sample(const PickLists& lists, int wanted) {
    const int cloud = blockIdx.x;
    int picked = 0;
    while (true) {
      const Key maximum = largestKeyOfLane();
      const Key largest = warpMax(maximum);
      if (distanceOf(largest) == 0) return picked;
      if (picked >= wanted && lists.countSettled(cloud, picked, largest) >= wanted) return picked;
      int count = collect(thresholdOf(maximum));
      if (count > kMaxCandidates) {
        __syncthreads();
        count = collect(largest);
      }
      test(count);
      picked += lower(count, lists.keysOf(cloud) + picked);
    }
  }

 private:
  // The largest key that this lane holds in any of the warps.
  __device__ Key largestKeyOfLane() const {
    Key largest = 0;
#pragma unroll
    for (int leaf = 0; leaf < Leaves; ++leaf) {
      const auto indices = shared_.indices[leaf][threadIdx.x];
#pragma unroll
      for (int i = 0; i < kLeafBuckets; ++i)
        largest = max(largest, makeKey(distances_[leaf][i], indices.of[i]));
    }
    shared_.maxima[warpId()][laneId()] = largest;
    __syncthreads();
#pragma unroll
    for (const auto& ofWarp : shared_.maxima) largest = max(largest, ofWarp[laneId()]);
    return largest;
  }

  // Lists the points whose keys reach the threshold, and returns their number, even if they do not all fit.
  __device__ int collect(Key threshold) {
    if (threadIdx.x < kMaxCandidates / kWarp) shared_.blocked[threadIdx.x] = 0;
    unsigned chosen = 0;
#pragma unroll
    for (int leaf = 0; leaf < Leaves; ++leaf) {
      const auto indices = shared_.indices[leaf][threadIdx.x];
#pragma unroll
      for (int i = 0; i < kLeafBuckets; ++i) {
        if (makeKey(distances_[leaf][i], indices.of[i]) >= threshold)
          chosen |= 1U << ((leaf * kLeafBuckets) + i);
      }
    }
    if (chosen != 0) {
      int slot = atomicAdd(&shared_.collected, __popc(chosen)) - collected_;
#pragma unroll
      for (int leaf = 0; leaf < Leaves; ++leaf) {
#pragma unroll
        for (int i = 0; i < kLeafBuckets; ++i) {
          if (((chosen >> ((leaf * kLeafBuckets) + i)) & 1) == 0 || slot >= kMaxCandidates) continue;
          shared_.candidates[slot] = withDistance(points_[leaf][i], distances_[leaf][i]);
          shared_.candidateIndices[slot++] = shared_.indices[leaf][threadIdx.x].of[i];
        }
      }
    }
    __syncthreads();
    const int count = shared_.collected - collected_;
    collected_ += count;
    return count;
  }

  // Marks the candidates that are not safe.
  __device__ void test(int count) const {
    for (int base = 0; base < count; base += kWarp) {
      const int own = min(base + laneId(), count - 1);
      const float4 candidate = shared_.candidates[own];
      const Key key = makeKey(candidate.w, shared_.candidateIndices[own]);
      bool isBlocked = base + laneId() >= count;
#pragma unroll 2
      for (int i = warpId(); i < count; i += kWarps) {
        const float4 other = shared_.candidates[i];
        isBlocked |= isWithin(other, candidate) & (makeKey(other.w, shared_.candidateIndices[i]) > key);
      }
      const unsigned ballot = __ballot_sync(kAllLanes, isBlocked);
      if (laneId() == 0 && ballot != 0) atomicOr(shared_.blocked + (base / kWarp), ballot);
    }
    __syncthreads();
  }

  // Picks the safe candidates, and returns their number.
  __device__ int lower(int count, Key* keys) {
    int picked = 0;
    for (int base = 0; base < count; base += kWarp) {
      const unsigned safe = ~shared_.blocked[base / kWarp];
      const int own = min(base + laneId(), count - 1);
      const float4 candidate = shared_.candidates[own];
      if (warpId() == base / kWarp && ((safe >> laneId()) & 1) != 0)
        keys[picked + lanesBefore(safe)] = makeKey(candidate.w, shared_.candidateIndices[own]);
      picked += __popc(safe);
#pragma unroll
      for (int leaf = 0; leaf < Leaves; ++leaf) {
        unsigned hits =
            safe & __ballot_sync(kAllLanes, reaches(candidate, shared_.leaves[leaf][warpId()].box));
        while (hits != 0) {
          const float4 pick = shared_.candidates[base + popLane(hits)];
#pragma unroll
          for (int i = 0; i < kLeafBuckets; ++i)
            distances_[leaf][i] = lowered(distances_[leaf][i], points_[leaf][i], pick);
        }
      }
    }
    return picked;
  }

  Shared<Leaves>& shared_;
  Point points_[Leaves][kLeafBuckets];
  float distances_[Leaves][kLeafBuckets];
  int collected_ = 0;
};

// @tparam Leaves The number of leaves in each warp's registers.
template <int Leaves>
__global__ void __launch_bounds__(kThreads, Leaves <= 2 ? 2 : 1)
    fpsBlockRoundsKernel(Args args, Rounds work, Selection selection) {
  __shared__ Shared<Leaves> shared;
  if (!selection.takes(args, blockIdx.x)) return;
  const int wanted = args.picks(blockIdx.x) - 1;
  const int picked = wanted > 0 ? Sampler<Leaves>(args, work.index, shared).sample(work.lists, wanted) : 0;
  work.lists.close(blockIdx.x, picked, warpId(), kWarps);
}

}  // namespace

KsStatus launchBlockRounds(const Args& args, const Rounds& rounds, int longest, Selection selection,
                           cudaStream_t stream) {
  void (*const kernels[])(Args, Rounds, Selection) = {fpsBlockRoundsKernel<1>, fpsBlockRoundsKernel<2>,
                                                      fpsBlockRoundsKernel<3>, fpsBlockRoundsKernel<4>,
                                                      fpsBlockRoundsKernel<5>, fpsBlockRoundsKernel<6>};
  static_assert(sizeof kernels / sizeof *kernels * kLayerPoints == kMaxBlockRoundsPoints);
  kernels[(longest - 1) / kLayerPoints]<<<args.batch, kThreads, 0, stream>>>(args, rounds, selection);
  return launchStatus();
}

}  // namespace ks::fps
