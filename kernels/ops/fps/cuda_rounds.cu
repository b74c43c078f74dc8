// Exact farthest point sampling, many picks at a time.
//
// A point's key is its squared distance to the picks so far, then its index, lowest first. The sequential
// result is the points in descending order of the keys that they have when picked. So picks may be made in
// any order, as long as each is made with its final key, and sorted afterwards. A round has two phases:
//
//  select  A bucket's best point p is safe if no bucket with a larger key has its box nearer to p than p's
//          distance: nothing that precedes p can then lower it. All safe points are picked at once. The best
//          point of all is always safe, so every round makes progress.
//  lower   A pick lowers a distance only to values strictly under its own. A point that precedes the pick in
//          the sequential order is at least that far from it, and so is left alone.
//
// Rounds end when enough picks lie above every key that is left, or when only duplicates remain; those
// follow in index order, which the stable sort keeps.
//
// The rounds run in one persistent, cooperative kernel over the spatial index (spatial_index.cuh). The
// resident blocks are divided into teams, and each team samples one cloud at a time.
//
//   block   one group of 1024 points at a time; a team's blocks take the cloud's groups in turn
//   warp    one bucket of 32 points; in `select`, that bucket's best point
//   lane    in `select`, one group or bucket to test that point against; in `lower`, one point
//
// Alignment: all vector accesses are to the workspace, whose arrays the WorkspaceAllocator aligns.
#include <algorithm>

#include "kernels/common/pair_sort.cuh"
#include "kernels/common/spatial_index.cuh"
#include "kernels/ops/fps/cuda_rounds.cuh"

namespace ks::fps {
namespace {

using Key = unsigned long long;

// A round picks only points whose squared distance is at least this fraction of the largest. Picks far below
// the largest mostly sort after the last sample, and are wasted. Of the fractions from 0.125 to this one,
// this is the fastest on LiDAR sweeps.
constexpr float kMinDistanceFraction = 0.65F;
constexpr int kThreads = kGroupPoints;
constexpr int kHelperThreads = 256;

// A larger key is picked earlier. The index is inverted so that the lowest one wins a tie.
__device__ Key makeKey(float distance, int index) {
  return (static_cast<Key>(__float_as_uint(distance)) << 32) | ~static_cast<unsigned>(index);
}
__device__ float distanceOf(Key key) { return __uint_as_float(key >> 32); }
__device__ int keyedIndex(Key key) { return ~static_cast<unsigned>(key); }

// The key of the final sort is the cloud and then a rank. The ranks order the start point first, then the
// picks by descending distance, then the unpicked points, and then the padding.
constexpr int kRankBits = 31;
constexpr unsigned kStartRank = 0;
constexpr unsigned kUnpickedRank = 0x7f800001;  // one past the bits of infinity
constexpr unsigned kPaddingRank = kUnpickedRank + 1;
__device__ Key sortKey(int cloud, unsigned rank) { return (static_cast<Key>(cloud) << kRankBits) | rank; }

// The counters only increase, so none has to be reset between barriers. The barrier's counter has a cache
// line of its own, so that polling it does not contend with the atomics on the others.
struct CloudCounters {
  alignas(128) unsigned arrivals;
  alignas(128) unsigned picks;
  unsigned settled;  ///< the sum, over all rounds, of the picks found to lie above every remaining key
};
static_assert(offsetof(CloudCounters, picks) == 128 && sizeof(CloudCounters) == 256);

struct Workspace {
  SpatialIndex index;
  PairSort sort;
  float* distances;  ///< in the index's order; zero once picked
  Key* bucketKeys;
  float4* bucketBest;  ///< the position of the bucket's best point
  Key* groupKeys;
  float4* picks;  ///< position and distance, in the order picked
  Key* pickKeys;
  CloudCounters* counters;

  KsStatus allocate(WorkspaceAllocator& allocator, const Args& args) {
    index.allocate(allocator, args);
    KS_TRY(sort.allocate(allocator, args.batch * args.count));
    const std::size_t groups = static_cast<std::size_t>(args.batch) * index.groupsPerCloud;
    distances = allocator.take<float>(groups * kGroupPoints);
    bucketKeys = allocator.take<Key>(groups * kFanOut);
    bucketBest = allocator.take<float4>(groups * kFanOut);
    groupKeys = allocator.take<Key>(groups);
    picks = allocator.take<float4>(args.batch * args.count);
    pickKeys = sort.keys[1];  // The sort's second buffer is unused until the rounds end.
    counters = allocator.take<CloudCounters>(args.batch);
    return kOk;
  }
};

// Reduces the keys of the block's points, one per thread, and stores the largest of each bucket and of the
// group.
__device__ void publishKeys(const Workspace& work, int group, float4 point, float distance) {
  __shared__ Key keys[kFanOut];
  const Key key = makeKey(distance, indexOf(point));
  const Key best = warpMax(key);
  if (laneId() == __ffs(__ballot_sync(kAllLanes, key == best)) - 1) {
    keys[warpId()] = best;
    work.bucketKeys[(group * kFanOut) + warpId()] = best;
    work.bucketBest[(group * kFanOut) + warpId()] = point;
  }
  __syncthreads();
  if (warpId() == 0) {
    const Key groupBest = warpMax(keys[laneId()]);
    if (laneId() == 0) work.groupKeys[group] = groupBest;
  }
}

// Makes the first pick, and clears the counters and the final sort's keys.
__global__ void __launch_bounds__(kThreads) fpsRoundsInitKernel(Args args, Workspace work) {
  const int group = blockIdx.x;
  const int cloud = group / work.index.groupsPerCloud;
  const int slot = ((group % work.index.groupsPerCloud) * kGroupPoints) + threadIdx.x;
  const int first = args.first(cloud);
  if (slot == 0) work.counters[cloud] = {};
  if (slot < args.count) {
    const unsigned rank = slot == first               ? kStartRank
                          : slot < args.length(cloud) ? kUnpickedRank
                                                      : kPaddingRank;
    work.sort.keys[0][(cloud * args.count) + slot] = sortKey(cloud, rank);
    work.sort.values[0][(cloud * args.count) + slot] = slot;
  }

  const std::size_t at = (static_cast<std::size_t>(group) * kGroupPoints) + threadIdx.x;
  const float4 point = work.index.points[at];
  const int index = indexOf(point);
  float distance = 0;
  if (index >= 0 && index != first) {
    distance = fminf(INFINITY, squaredDistance(position(point), args.cloud(cloud)[first]));  // never NaN
  }
  work.distances[at] = distance;
  publishKeys(work, group, point, distance);
}

// The blocks that work on one cloud together.
class Team {
 public:
  __device__ Team(const Args& args, const Workspace& work, int cloud, int size)
      : work_(work),
        counters_(work.counters[cloud]),
        cloud_(cloud),
        size_(size),
        rank_(blockIdx.x % size),
        firstGroup_(cloud * work.index.groupsPerCloud),
        endGroup_(firstGroup_ + work.index.groupsPerCloud),
        listStart_(cloud * args.count) {}

  __device__ void sample(unsigned wanted) {
    unsigned picked = 0;
    unsigned settledBefore = 0;
    while (true) {
      const Key largest = largestKey();
      if (distanceOf(largest) == 0) return;
      if (picked >= wanted) countSettled(picked, largest);
      for (int group = firstGroup_ + rank_; group < endGroup_; group += size_) {
        select(group, distanceOf(largest) * kMinDistanceFraction);
      }
      barrier();

      const unsigned pickedNow = __ldcg(&counters_.picks);
      const unsigned settled = __ldcg(&counters_.settled);
      if (settled - settledBefore >= wanted) return;
      for (int group = firstGroup_ + rank_; group < endGroup_; group += size_)
        lower(group, picked, pickedNow);
      picked = pickedNow;
      settledBefore = settled;
      barrier();
    }
  }

 private:
  // A barrier across the team's blocks. Spinning is safe because the cooperative launch keeps all blocks
  // resident. A grid-wide barrier would make the clouds of a batch, which need different numbers of rounds,
  // wait for each other.
  __device__ void barrier() {
    arrivals_ += size_;
    __syncthreads();
    if (threadIdx.x == 0) {
      asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(&counters_.arrivals) : "memory");
      unsigned seen;
      do {
        asm volatile("ld.acquire.gpu.global.u32 %0, [%1];"
                     : "=r"(seen)
                     : "l"(&counters_.arrivals)
                     : "memory");
      } while (static_cast<int>(seen - arrivals_) < 0);
    }
    __syncthreads();
  }

  __device__ Key largestKey() const {
    __shared__ Key warpLargest[kThreads / kWarp];
    Key largest = 0;
    for (int group = firstGroup_ + threadIdx.x; group < endGroup_; group += kThreads) {
      largest = max(largest, work_.groupKeys[group]);
    }
    largest = warpMax(largest);
    if (laneId() == 0) warpLargest[warpId()] = largest;
    __syncthreads();
    return warpMax(warpLargest[laneId()]);
  }

  // Counts the picks whose keys exceed every remaining key. Their positions in the result are final.
  __device__ void countSettled(unsigned picked, Key largest) const {
    unsigned settled = 0;
    for (unsigned base = rank_ * kThreads; base < picked; base += size_ * kThreads) {
      const unsigned i = base + threadIdx.x;
      settled += __syncthreads_count(i < picked && work_.pickKeys[listStart_ + i] > largest);
    }
    if (threadIdx.x == 0 && settled > 0) atomicAdd(&counters_.settled, settled);
  }

  // Whether a box whose largest key is `boxKey` may hold a point that precedes the candidate `p` and lowers
  // its distance.
  __device__ static bool mayLower(Key boxKey, const Box& box, Key key, Point p) {
    return (boxKey > key) & (squaredDistance(box, p) < distanceOf(key));
  }

  __device__ bool bucketMayLower(int group, Key key, Point p) const {
    const int bucket = (group * kFanOut) + laneId();
    return mayLower(work_.bucketKeys[bucket], loadNode(work_.index.buckets + bucket).box, key, p);
  }

  __device__ bool otherGroupsMayLower(int ownGroup, Key key, Point p) const {
    // A round is bound by L2 latency, not by arithmetic, so each lane keeps four groups' loads in flight.
    constexpr int kInFlight = 4;
    for (int base = firstGroup_; base < endGroup_; base += kInFlight * kWarp) {
      unsigned near[kInFlight];
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        const int group = base + (i * kWarp) + laneId();
        const int loaded = min(group, endGroup_ - 1);
        const bool close =
            mayLower(work_.groupKeys[loaded], loadNode(work_.index.groups + loaded).box, key, p);
        near[i] = __ballot_sync(kAllLanes, close && group < endGroup_ && group != ownGroup);
      }
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        while (near[i] != 0) {
          const int one = base + (i * kWarp) + popLane(near[i]);
          const int two = near[i] != 0 ? base + (i * kWarp) + popLane(near[i]) : one;
          if (__any_sync(kAllLanes, bucketMayLower(one, key, p) | bucketMayLower(two, key, p))) return true;
        }
      }
    }
    return false;
  }

  // Each warp picks its bucket's best point, if that is safe and its distance is at least `minDistance`.
  __device__ void select(int group, float minDistance) const {
    const int bucket = (group * kFanOut) + warpId();
    const Key key = work_.bucketKeys[bucket];
    const Point p = position(work_.bucketBest[bucket]);
    const float distance = distanceOf(key);
    // The bucket's own group is tested first, because it rejects most candidates.
    const bool blocked = __any_sync(kAllLanes, bucketMayLower(group, key, p));
    if (blocked || distance < minDistance || distance == 0 || otherGroupsMayLower(group, key, p)) return;
    if (laneId() == 0) {
      const unsigned slot = listStart_ + atomicAdd(&counters_.picks, 1);
      work_.picks[slot] = make_float4(p.x, p.y, p.z, distance);
      work_.pickKeys[slot] = key;
      work_.sort.keys[0][listStart_ + keyedIndex(key)] =
          sortKey(cloud_, kUnpickedRank - __float_as_uint(distance));
    }
    // The pick's own distance is zeroed here. `lower` would miss a non-finite point, whose distance to itself
    // is NaN.
    const std::size_t at = (static_cast<std::size_t>(group) * kGroupPoints) + threadIdx.x;
    if (indexOf(work_.index.points[at]) == keyedIndex(key)) work_.distances[at] = 0;
  }

  // Updates a group's distances for the picks [begin, end). The block first culls the picks against the
  // group's box, and each warp then culls the rest against its bucket's box.
  __device__ void lower(int group, unsigned begin, unsigned end) const {
    __shared__ float4 near[kThreads];
    __shared__ unsigned nearBallots[kThreads / kWarp];

    const std::size_t at = (static_cast<std::size_t>(group) * kGroupPoints) + threadIdx.x;
    const float4 point = work_.index.points[at];
    float distance = work_.distances[at];
    const Box groupBox = loadNode(work_.index.groups + group).box;
    const Box bucketBox = loadNode(work_.index.buckets + (group * kFanOut) + warpId()).box;
    const float groupMaxDistance = distanceOf(work_.groupKeys[group]);

    for (unsigned base = begin; base < end; base += kThreads) {
      if (base != begin) __syncthreads();
      bool close = false;
      if (base + threadIdx.x < end) {
        const float4 pick = near[threadIdx.x] = work_.picks[listStart_ + base + threadIdx.x];
        close = squaredDistance(groupBox, position(pick)) < fminf(pick.w, groupMaxDistance);
      }
      const unsigned ballot = __ballot_sync(kAllLanes, close);
      if (laneId() == 0) nearBallots[warpId()] = ballot;
      __syncthreads();

      for (unsigned rows = __ballot_sync(kAllLanes, nearBallots[laneId()] != 0); rows != 0;) {
        const int row = popLane(rows);
        bool hit = ((nearBallots[row] >> laneId()) & 1) != 0;
        if (hit) {
          const float4 pick = near[(row * kWarp) + laneId()];
          hit = squaredDistance(bucketBox, position(pick)) < pick.w;
        }
        for (unsigned hits = __ballot_sync(kAllLanes, hit); hits != 0;) {
          const float4 pick = near[(row * kWarp) + popLane(hits)];
          const float toPick = squaredDistance(position(point), position(pick));
          if (toPick < pick.w) distance = fminf(distance, toPick);
        }
      }
    }
    work_.distances[at] = distance;
    publishKeys(work_, group, point, distance);
  }

  const Workspace& work_;
  CloudCounters& counters_;
  const int cloud_;
  const int size_;
  const int rank_;
  const int firstGroup_;
  const int endGroup_;
  const int listStart_;
  unsigned arrivals_ = 0;
};

__global__ void __launch_bounds__(kThreads, 1) fpsRoundsKernel(Args args, Workspace work, int teamSize) {
  for (int cloud = blockIdx.x / teamSize; cloud < args.batch; cloud += gridDim.x / teamSize) {
    if (args.picks(cloud) > 1) Team(args, work, cloud, teamSize).sample(args.picks(cloud) - 1);
    __syncthreads();
  }
}

// Writes the first `samples` sorted indices of each cloud, with one thread for each.
__global__ void fpsRoundsStoreKernel(Args args, const int* sorted) {
  const int item = (blockIdx.x * kHelperThreads) + threadIdx.x;
  const int cloud = item / args.samples;
  const int step = item % args.samples;
  if (cloud < args.batch)
    args.store(cloud, step, step < args.picks(cloud) ? sorted[(cloud * args.count) + step] : -1);
}

}  // namespace

KsStatus roundsWorkspaceSize(const Args& args, std::size_t* bytes) {
  WorkspaceAllocator allocator(nullptr);
  KS_TRY(Workspace().allocate(allocator, args));
  *bytes = allocator.used();
  return kOk;
}

KsStatus launchRounds(const Args& args, const KsCall& call) {
  const cudaStream_t stream = streamOf(call);
  WorkspaceAllocator allocator(call.workspace);
  Workspace work;
  KS_TRY(work.allocate(allocator, args));
  KS_TRY(allocator.fits(call));
  KS_TRY(work.index.build(args, {/*split=*/true}, stream));
  fpsRoundsInitKernel<<<args.batch * work.index.groupsPerCloud, kThreads, 0, stream>>>(args, work);
  KS_TRY(launchStatus());

  int resident = 0;
  KS_TRY(residentBlocks(fpsRoundsKernel, kThreads, &resident));
  const int teams = std::min(args.batch, resident);
  const int teamSize = std::min(resident / teams, work.index.groupsPerCloud);
  KS_TRY(launchCooperative(fpsRoundsKernel, teams * teamSize, kThreads, stream, args, work, teamSize));

  const int* sorted = nullptr;
  KS_TRY(work.sort.run(kRankBits + bitsFor(args.batch), stream, &sorted));
  fpsRoundsStoreKernel<<<divideUp(args.batch * args.samples, kHelperThreads), kHelperThreads, 0, stream>>>(
      args, sorted);
  return launchStatus();
}

}  // namespace ks::fps
