// Farthest point sampling in rounds (cuda_rounds.cuh), for clouds that are too large for one block.
//
// The rounds run in one persistent, cooperative kernel over the spatial index (spatial_index.cuh). The
// resident blocks are divided among the clouds as teams, in proportion to their sizes. A round is bound by
// the latency of its three barriers, so it takes thousands of candidates: its threshold comes from a random
// sample of the points, and correspondingly more of all points reach it.
//
//   block   one group of 1024 points at a time, which a team's blocks take in turn; in `test`, an equal share
//           of the candidates, 32 at a time
//   warp    one bucket of 32 points
//   lane    one point; while culling, one pick; in `test`, one candidate that may block the block's own
//
// Alignment: all vector accesses are to the workspace, whose arrays the WorkspaceAllocator aligns.
#include <algorithm>
#include <cmath>

#include "kernels/ops/fps/cuda_rounds.cuh"

namespace ks::fps {

// The counters only increase, so none has to be reset between barriers. The barrier's counter has a cache
// line of its own, so that polling it does not contend with the atomics on the others.
struct TeamRounds::Counters {
  alignas(128) unsigned arrivals;
  alignas(128) unsigned candidates;
  int picks;
  alignas(128) Key maxima[kWarp];  ///< the largest sampled key of each lane, in this round
};

namespace {

constexpr int kThreads = kGroupPoints;
// Testing costs the square of the number of candidates, and the rest of a round is linear in the groups. The
// two balance at this many candidates times the square root of the number of groups.
constexpr float kCandidatesPerRootOfGroups = 100;
constexpr float kMaxMeanCandidates = 2048;
// Among many small clusters that lie far apart, a few whole clusters fill the candidates, and each gives one
// pick. Rounds then take kStalledFactor times as many, for as long as they pick less than one in
// kStalledYield. Such rounds are costly, and any cloud can have one round that picks few by chance, so they
// begin only after kStalledRounds of those in a row.
constexpr int kStalledFactor = 8;
constexpr int kStalledYield = 64;
constexpr int kStalledRounds = 3;

struct Workspace : Rounds, TeamRounds {
  __device__ float4 pointOf(int group) const {
    const int bucket = (group * kFanOut) + warpId();
    return __ldg(index.points + (static_cast<std::size_t>(bucket) * kFanOut) + rotatedLane(bucket));
  }
  __device__ float& distanceOf(int group) const {
    return distances[(static_cast<std::size_t>(group) * kThreads) + threadIdx.x];
  }
};

// A point is in a round's sample if its hash is less than this.
__device__ unsigned sampledBelowFor(int groups) {
  const float candidates = fminf(kCandidatesPerRootOfGroups * sqrtf(groups), kMaxMeanCandidates);
  return __float2uint_rz(kMeanCandidates / candidates * 0x1p32F);  // which saturates
}

// Makes the first pick, and clears the counters.
__global__ void __launch_bounds__(kThreads)
    fpsTeamInitKernel(Args args, Workspace work, Selection selection) {
  const int group = blockIdx.x;
  if (!selection.applies(args) || group >= work.index.groupCount()) return;
  const int cloud = work.index.cloudOf(group);
  if (threadIdx.x == 0) work.counters[group] = {};
  work.distanceOf(group) = firstDistance(work.pointOf(group), args.cloud(cloud)[max(args.first(cloud), 0)]);
}

// Applies those of 32 picks that reach the warp's bucket. A bucket that straddles a gap in the cloud has a
// large box, and most picks reach it. Applying all of them then has far less latency than visiting each.
__device__ float lowerByRow(float distance, Point p, const Box& bucket, const float4* picks) {
  constexpr int kMaxVisited = 8;
  unsigned hits = __ballot_sync(kAllLanes, reaches(picks[laneId()], bucket));
  if (__popc(hits) > kMaxVisited) {
#pragma unroll 8
    for (int i = 0; i < kWarp; ++i) distance = lowered(distance, p, picks[i]);
    return distance;
  }
  while (hits != 0) {
    const int one = popLane(hits);
    const int two = hits != 0 ? popLane(hits) : one;
    distance = lowered(lowered(distance, p, picks[one]), p, picks[two]);
  }
  return distance;
}

// The blocks that work on one cloud together.
class Team {
 public:
  __device__ Team(const Args& args, const Workspace& work, int cloud, GroupRange groups, int size, int rank)
      : work_(work),
        counters_(work.counters[groups.first]),
        cloud_(cloud),
        size_(size),
        rank_(rank),
        firstGroup_(groups.first + rank),
        endGroup_(groups.first + groups.count),
        listStart_(args.firstRow(cloud)),
        sampledBelow_(sampledBelowFor(groups.count)) {}

  __device__ void sample(int wanted) {
    int picked = 0;
    unsigned collected = 0;
    int slowRounds = 0;
    // If the loop derived this at its top instead, nvcc 13.2's code would take 9% longer on a LiDAR scan.
    bool isStalled = false;
    for (int newPicks = 0; wanted > 0; picked += newPicks) {
      const float farthest =
          lowerAndSample(newPicks, isStalled ? sampledBelow_ / kStalledFactor : sampledBelow_);
      barrier();
      collect(farthest, collected);
      barrier();
      const int count = __ldcg(&counters_.candidates) - collected;
      collected += count;
      if (count == 0) break;
      if (picked >= wanted && work_.lists.countSettled(cloud_, picked, largestKey(count)) >= wanted) break;
      if (rank_ == 0 && threadIdx.x < kWarp) counters_.maxima[threadIdx.x] = 0;
      const int share = divideUp(count, size_);
      const int end = min((rank_ + 1) * share, count);
      for (int first = rank_ * share; first < end; first += kWarp)
        test(first, min(kWarp, end - first), count, picked);
      barrier();
      newPicks = __ldcg(&counters_.picks) - picked;
      // The first rounds of any cloud pick few, but there the picks so far grow by a tenth or more each time.
      const bool isSlow = newPicks < count / kStalledYield && (isStalled || newPicks < picked / 16);
      slowRounds = isSlow ? slowRounds + 1 : 0;
      isStalled = slowRounds >= kStalledRounds;
    }
    work_.lists.close(cloud_, picked, (warpId() * size_) + rank_, size_ * kWarp);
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

  // Applies the last round's picks, and publishes the maxima of a new sample of the keys. Returns the largest
  // distance among this thread's points.
  __device__ float lowerAndSample(int picks, unsigned sampledBelow) const {
    __shared__ Key maxima[kWarp][kWarp + 1];
    const unsigned seed = hashed(arrivals_);
    float farthest = 0;
    Key sampled = 0;
    for (int group = firstGroup_; group < endGroup_; group += size_) {
      const float4 point = work_.pointOf(group);
      const float distance = work_.distanceOf(group) = lower(group, position(point), picks);
      farthest = fmaxf(farthest, distance);
      if (hashed(indexOf(point) + seed) < sampledBelow)
        sampled = max(sampled, makeKey(distance, indexOf(point)));
    }
    maxima[warpId()][laneId()] = sampled;
    __syncthreads();
    const Key ofLane = warpMax(maxima[laneId()][warpId()]);
    if (laneId() == 0) maxima[warpId()][kWarp] = ofLane;
    __syncthreads();
    if (warpId() == 0) atomicMax(counters_.maxima + laneId(), maxima[laneId()][kWarp]);
    return farthest;
  }

  // Returns the new distance of this thread's point in a group. The block first compacts the picks that reach
  // the group's box, and each warp then culls those against its bucket's box.
  __device__ float lower(int group, Point p, int picks) const {
    __shared__ float4 near[kThreads];
    __shared__ int nearInWarp[kThreads / kWarp];

    float distance = work_.distanceOf(group);
    const Box groupBox = loadNode(work_.index.groups + group).box;
    const Box bucketBox = loadNode(work_.index.buckets + (group * kFanOut) + warpId()).box;
    for (int base = 0; base < picks; base += kThreads) {
      const int i = base + threadIdx.x;
      const float4 pick = i < picks ? work_.picks[listStart_ + i] : float4{};
      const bool isNear = reaches(pick, groupBox);
      const unsigned ballot = __ballot_sync(kAllLanes, isNear);
      if (laneId() == 0) nearInWarp[warpId()] = __popc(ballot);
      const int count = __syncthreads_count(isNear);
      if (count == 0) continue;
      if (ballot != 0) {
        const int before = warpSum(laneId() < warpId() ? nearInWarp[laneId()] : 0);
        if (isNear) near[before + lanesBefore(ballot)] = pick;
      }
      if (threadIdx.x >= count) near[threadIdx.x] = {};  // reaches nothing
      __syncthreads();
      for (int row = 0; row < count; row += kWarp) distance = lowerByRow(distance, p, bucketBox, near + row);
    }
    return distance;
  }

  // Calls visit(point, distance) for those of this thread's points whose keys reach the threshold.
  template <class Visit>
  __device__ void forEachCandidate(Key threshold, Visit visit) const {
#pragma unroll 4
    for (int group = firstGroup_; group < endGroup_; group += size_) {
      const float distance = work_.distanceOf(group);
      const float4 point = work_.pointOf(group);
      if (makeKey(distance, indexOf(point)) >= threshold) visit(point, distance);
    }
  }

  // Lists the candidates. A block counts its own first, so that it needs only one global atomic.
  __device__ void collect(float farthest, unsigned collected) const {
    __shared__ Key threshold;
    __shared__ int blockCount;
    __shared__ int blockStart;
    if (warpId() == 0) {
      const Key chosen = thresholdOf(__ldcg(counters_.maxima + laneId()));
      if (laneId() == 0) {
        threshold = chosen;
        blockCount = 0;
      }
    }
    __syncthreads();
    int count = 0;
    if (farthest >= distanceOf(threshold)) forEachCandidate(threshold, [&](float4, float) { ++count; });
    int slot = count > 0 ? atomicAdd(&blockCount, count) : 0;
    __syncthreads();
    if (threadIdx.x == 0 && blockCount > 0)
      blockStart = atomicAdd(&counters_.candidates, blockCount) - collected;
    __syncthreads();
    if (count == 0) return;
    slot += listStart_ + blockStart;
    forEachCandidate(threshold, [&](float4 point, float distance) {
      work_.candidates[slot] = withDistance(position(point), distance);
      work_.candidateIndices[slot++] = indexOf(point);
    });
  }

  __device__ Key largestKey(int count) const {
    __shared__ Key ofWarps[kThreads / kWarp];
    Key largest = 0;
    for (int i = listStart_ + threadIdx.x; i < listStart_ + count; i += kThreads)
      largest = max(largest, makeKey(work_.candidates[i].w, work_.candidateIndices[i]));
    largest = warpMax(largest);
    if (laneId() == 0) ofWarps[warpId()] = largest;
    __syncthreads();
    return warpMax(ofWarps[laneId()]);
  }

  // Tests up to 32 candidates against all `count`, and picks the safe ones. Their neighbours in the list are
  // near them in space and block most of those that are not safe, so the rest of the list comes second.
  __device__ void test(int first, int tested, int count, int pickedBefore) const {
    __shared__ float4 own[kWarp];
    __shared__ int ownIndices[kWarp];
    __shared__ unsigned blocked[2];  // by the neighbours, and by the rest
    const float4* candidates = work_.candidates + listStart_;
    const int* indices = work_.candidateIndices + listStart_;
    if (threadIdx.x < tested) {
      own[threadIdx.x] = candidates[first + threadIdx.x];
      ownIndices[threadIdx.x] = indices[first + threadIdx.x];
    }
    if (threadIdx.x < 2) blocked[threadIdx.x] = 0;
    __syncthreads();
    const int window = max(0, min(first - (kThreads / 2), count - kThreads));
    const auto markIfPrecedes = [&](Key other, int j, unsigned* mask) {
      if (other > makeKey(own[j].w, ownIndices[j])) *mask |= 1U << j;
    };
    unsigned mask = 0;
    if (const int i = window + threadIdx.x; i < count) {
      const float4 other = candidates[i];
      const Key key = makeKey(other.w, indices[i]);
      // Few pairs are near, so only those compare their keys.
      unsigned near = 0;
#pragma unroll 4
      for (int j = tested - 1; j >= 0; --j) near = (2 * near) + (isWithin(other, own[j]) ? 1 : 0);
      while (near != 0) markIfPrecedes(key, popLane(near), &mask);
    }
    if (mask != 0) atomicOr(blocked, mask);
    __syncthreads();
    const unsigned open = (kAllLanes >> (kWarp - tested)) & ~blocked[0];
    mask = 0;
    for (int k = threadIdx.x; k < count - kThreads && open != 0; k += kThreads) {
      const int i = k < window ? k : k + kThreads;
      const float4 other = candidates[i];
      const Key key = makeKey(other.w, indices[i]);
      for (unsigned left = open; left != 0;) {
        if (const int j = popLane(left); isWithin(other, own[j])) markIfPrecedes(key, j, &mask);
      }
    }
    if (mask != 0) atomicOr(blocked + 1, mask);
    __syncthreads();
    if (warpId() != 0) return;
    const unsigned safe = open & ~blocked[1];
    const bool isSafe = ((safe >> laneId()) & 1) != 0;
    int slot = laneId() == 0 && safe != 0 ? atomicAdd(&counters_.picks, __popc(safe)) : 0;
    slot = __shfl_sync(kAllLanes, slot, 0) + lanesBefore(safe);
    if (isSafe) {
      work_.picks[listStart_ + (slot - pickedBefore)] = own[laneId()];
      work_.lists.keysOf(cloud_)[slot] = makeKey(own[laneId()].w, ownIndices[laneId()]);
    }
    __syncwarp();
  }

  const Workspace& work_;
  TeamRounds::Counters& counters_;
  const int cloud_;
  const int size_;
  const int rank_;
  const int firstGroup_;  // of this block
  const int endGroup_;
  const int listStart_;
  const unsigned sampledBelow_;
  unsigned arrivals_ = 0;
};

// Each block has an equal span of all clouds' groups, and joins the team of the cloud in which that begins.
// It then samples alone the clouds in which no span begins. A team's work comes first, so no block waits for
// one that is busy with another cloud.
__global__ void __launch_bounds__(kThreads, 1)
    fpsTeamRoundsKernel(Args args, Workspace work, Selection selection) {
  if (!selection.applies(args)) return;
  const std::int64_t total = work.index.groupCount();
  const std::int64_t blocks = min(static_cast<std::int64_t>(gridDim.x), total);
  if (blockIdx.x >= blocks) return;
  const auto firstBlockFrom = [&](int group) { return static_cast<int>(divideUp(group * blocks, total)); };
  for (int group = blockIdx.x * total / blocks; group < total;) {
    const int cloud = work.index.cloudOf(group);
    const GroupRange groups = work.index.groupsOf(cloud);
    const int first = firstBlockFrom(groups.first);
    group = groups.first + groups.count;
    const int size = firstBlockFrom(group) - first;
    const int rank = static_cast<int>(blockIdx.x) - first;
    const bool isMember = rank >= 0;
    if (!isMember && size > 0) return;
    Team(args, work, cloud, groups, max(size, 1), max(rank, 0)).sample(args.picks(cloud) - 1);
    if (rank + 1 < size) return;  // The clouds that follow fall to the team's last block.
    __syncthreads();
  }
}

}  // namespace

void TeamRounds::allocate(WorkspaceAllocator& allocator, const Args& args, const SpatialIndex& index) {
  distances = allocator.take<float>(static_cast<std::size_t>(index.groupCapacity) * kThreads);
  candidates = allocator.take<float4>(args.rows());
  candidateIndices = allocator.take<int>(args.rows());
  picks = allocator.take<float4>(args.rows());
  counters = allocator.take<Counters>(index.groupCapacity);
}

KsStatus TeamRounds::launch(const Args& args, const Rounds& rounds, Selection selection,
                            cudaStream_t stream) const {
  const Workspace work{rounds, *this};
  const int groups = rounds.index.groupCapacity;
  fpsTeamInitKernel<<<groups, kThreads, 0, stream>>>(args, work, selection);
  KS_TRY(launchStatus());
  return withResidentBlocks(fpsTeamRoundsKernel, kThreads, [&](int resident) {
    return launchCooperative(fpsTeamRoundsKernel, std::min(resident, groups), kThreads, stream, args, work,
                             selection);
  });
}

}  // namespace ks::fps
