// The tuned farthest point sampling for small clouds and few samples. Others are sampled in rounds
// (cuda_rounds.cuh).
//
// Each pick depends on the previous one, so the op is bound by the latency of one step. One block therefore
// samples a whole cloud, with the points and their distances in registers. A step updates the distances and
// finds their maximum: within each thread, then within each warp, and then across the warps with one barrier.
//
//   block   one cloud
//   warp    32 * PointsPerThread consecutive points
//   lane    PointsPerThread consecutive points, and their squared distances to the nearest pick
//
// Alignment: coordinates are read as scalars, so the tensors need no more than their elements' alignment.
#include <algorithm>
#include <array>

#include "kernels/ops/fps/cuda_rounds.cuh"

namespace ks::fps {
namespace {

constexpr int kMaxBlockPoints = 8192;
static_assert(kMaxBlockPoints <= (1 << 16), "the picks are buffered as 16-bit indices");

// A candidate for the next pick. Its distance is held as bits, which have the same order as non-negative
// floats, so that integer warp reductions apply.
struct Farthest {
  int bits;
  int index;
};

// A block-wide argmax. Threads hold consecutive points, so a tie goes to the lowest lane of the lowest warp.
// @tparam Warps The number of warps in the block.
template <int Warps>
__device__ Farthest blockFarthest(Farthest local, int buffer) {
  const int bits = warpMax(local.bits);
  if constexpr (Warps == 1) {
    return {bits, -warpMax(local.bits == bits ? -local.index : INT_MIN)};
  } else {
    // This is double-buffered, so that a warp may write the next step's entry while others still read this
    // step's.
    __shared__ __align__(16) Farthest entries[2][Warps + (Warps * kWarp)];
    const bool wins = local.bits == bits;
    const unsigned earlier = __ballot_sync(kAllLanes, wins) & ((1U << laneId()) - 1);
    // The losing lanes store to unused entries, which is cheaper than a divergent branch.
    entries[buffer][wins && earlier == 0 ? warpId() : Warps + threadIdx.x] = local;
    __syncthreads();
    if constexpr (Warps > 8) {
      const Farthest entry = entries[buffer][laneId() % Warps];
      const int maxBits = warpMax(entry.bits);
      return {maxBits, -warpMax(entry.bits == maxBits ? -entry.index : INT_MIN)};
    } else {
      // For so few warps, comparing all entries in each thread has less latency than two more warp
      // reductions.
      Farthest all[Warps];
#pragma unroll
      for (int i = 0; i < Warps; ++i) all[i] = entries[buffer][i];
#pragma unroll
      for (int gap = 1; gap < Warps; gap *= 2) {
#pragma unroll
        for (int i = 0; i < Warps; i += 2 * gap)
          all[i] = all[i + gap].bits > all[i].bits ? all[i + gap] : all[i];
      }
      return all[0];
    }
  }
}

// Once every distance is zero, only duplicates remain. This appends the points that are not among the first
// `made` picks, in index order.
// @tparam Capacity The number of points that the block holds.
template <int Capacity>
__device__ void storeDuplicates(const Args& args, int cloud, const unsigned short* order, int made) {
  __shared__ unsigned taken[Capacity / kWarp];
  for (int i = threadIdx.x; i < Capacity / kWarp; i += blockDim.x) taken[i] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < made; i += blockDim.x)
    atomicOr(taken + (order[i] / kWarp), 1U << (order[i] % kWarp));
  __syncthreads();
  if (warpId() != 0) return;
  const int picks = args.picks(cloud);
  for (int word = 0; made < picks; ++word) {
    const unsigned unpicked = ~taken[word];
    const int step = made + lanesBefore(unpicked);
    if (((unpicked >> laneId()) & 1) != 0 && step < picks) args.store(cloud, step, (word * kWarp) + laneId());
    made += __popc(unpicked);
  }
}

// A step's latency is that of its chain of dependent instructions, so the loop has no branch and no store to
// global memory. A picked point needs no flag, because its distance becomes zero. Padding and non-finite
// points start at zero.
// @tparam PointsPerThread The number of points in each thread's registers, which is a power of two.
// @tparam Warps The number of warps in the block, which is a power of two.
template <int PointsPerThread, int Warps>
__global__ void __launch_bounds__(Warps* kWarp, 1) fpsSingleBlockKernel(Args args, Selection selection) {
  constexpr int kCapacity = PointsPerThread * Warps * kWarp;
  static_assert(kCapacity <= kMaxBlockPoints);
  // If the cloud fits, a copy in shared memory gives the pick's position with a little less latency than L1
  // does.
  constexpr bool kCopied = kCapacity <= 2048;
  __shared__ float4 copy[kCopied ? kCapacity : 1];
  __shared__ unsigned short order[kCapacity];

  const int cloud = blockIdx.x;
  if (!selection.takes(args, cloud)) return;
  const float* __restrict__ coordinates = reinterpret_cast<const float*>(args.cloud(cloud));
  const auto load = [&](unsigned index) {
    const float* p = coordinates + (3 * index);
    return Point{__ldg(p), __ldg(p + 1), __ldg(p + 2)};
  };
  const int length = args.length(cloud);
  const int picks = args.picks(cloud);
  const int base = threadIdx.x * PointsPerThread;
  for (int step = picks + threadIdx.x; step < args.samples(cloud); step += blockDim.x)
    args.store(cloud, step, -1);
  if (picks == 0) return;

  Point local[PointsPerThread];
  float distances[PointsPerThread];
#pragma unroll
  for (int i = 0; i < PointsPerThread; ++i) {
    local[i] = load(min(base + i, length - 1));
    distances[i] = base + i < length && isFinite(local[i]) ? INFINITY : 0;
  }

  if constexpr (kCopied) {
    for (int i = threadIdx.x; i < length; i += blockDim.x)
      copy[i] = make_float4(load(i).x, load(i).y, load(i).z, 0);
    __syncthreads();
  }

  int last = args.first(cloud);
  int made = 1;
  if (threadIdx.x == 0) order[0] = last;
#pragma unroll 4
  for (int step = 1; step < picks; ++step) {
    const Point pick = kCopied ? position(copy[last]) : load(last);
    Farthest best[PointsPerThread];
#pragma unroll
    for (int i = 0; i < PointsPerThread; ++i) {
      distances[i] = fminf(distances[i], squaredDistance(local[i], pick));
      best[i] = {__float_as_int(distances[i]), base + i};
    }
#pragma unroll
    for (int gap = 1; gap < PointsPerThread; gap *= 2) {
#pragma unroll
      for (int i = 0; i < PointsPerThread; i += 2 * gap) {
        best[i] = {max(best[i].bits, best[i + gap].bits),
                   best[i + gap].bits > best[i].bits ? best[i + gap].index : best[i].index};
      }
    }
    const Farthest farthest = blockFarthest<Warps>(best[0], step % 2);
    last = farthest.index;
    made += farthest.bits > 0 ? 1 : 0;
    if (threadIdx.x == 0) order[step] = last;
  }

  __syncthreads();
  for (int step = threadIdx.x; step < made; step += blockDim.x) args.store(cloud, step, order[step]);
  if (made < picks) storeDuplicates<kCapacity>(args, cloud, order, made);
}

// The rounds must first build the spatial index, and their first picks come one at a time. This is the number
// of samples of one cloud from which they are faster even so.
int breakEvenSamples(int count) {
  if (count > kMaxBlockPoints) return 0;
  if (count > 4096) return 190;
  if (count > 2048) return 350;
  return count > 1024 ? 500 : 768;
}

// A single warp needs no barrier. Larger clouds get one warp for each of the SM's four schedulers, and more
// warps only when the points would not fit in their registers.
KsStatus launchSingleBlock(const Args& args, int longest, Selection selection, cudaStream_t stream) {
  const auto launch = [&](void (*kernel)(Args, Selection), int warps) {
    kernel<<<args.batch, warps * kWarp, 0, stream>>>(args, selection);
    return launchStatus();
  };
  if (longest <= 64) return launch(fpsSingleBlockKernel<2, 1>, 1);
  if (longest <= 256) return launch(fpsSingleBlockKernel<2, 4>, 4);
  if (longest <= 512) return launch(fpsSingleBlockKernel<4, 4>, 4);
  if (longest <= 1024) return launch(fpsSingleBlockKernel<8, 4>, 4);
  if (longest <= 2048) return launch(fpsSingleBlockKernel<16, 4>, 4);
  if (longest <= 4096) return launch(fpsSingleBlockKernel<32, 4>, 4);
  return launch(fpsSingleBlockKernel<16, 16>, 16);
}

// Chooses the kernels for the longest cloud, and lays out their workspace.
class Plan {
 public:
  Plan(const Args& args, const DeviceLimits& limits, WorkspaceAllocator& allocator)
      : args_(args), limits_(limits) {
    // The index pads each cloud to a whole group, so a crowd of short packed clouds stays out of it.
    if (args.isPacked() && args.batch > limits.smCount && args.rows() / args.batch < kGroupPoints)
      shortLength_ = kGroupPoints;
    // This ignores the batch, so that a smaller problem never needs a larger workspace.
    if (args.count <= shortLength_ || samplesOf(args.count) < breakEvenSamples(args.count)) return;
    rounds_.index.allocate(allocator, args, std::max(shortLength_, 0));
    rounds_.lists.allocate(allocator, args);
    if (args.count > kMinTeamPoints) team_.allocate(allocator, args, rounds_.index);
  }

  KsStatus launch(cudaStream_t stream) const {
    constexpr std::array kBounds{64,     256, 512, kGroupPoints, 2048, 4096, 8192, kMaxBlockRoundsPoints,
                                 INT_MAX};
    Selection inRounds{INT_MAX, INT_MAX, shortLength_};
    int previous = -1;
    for (const int bound : kBounds) {
      const bool isPossible = args_.isPacked() ? bound >= args_.minLongest : bound >= args_.count;
      // With a crowd of clouds, even a launch that returns at once takes long, so the long ones get just one.
      const bool isSkipped = shortLength_ > 0 && bound > shortLength_ && bound < args_.count;
      if ((!isPossible || isSkipped) && bound != shortLength_) continue;
      const int longest = std::min(bound, args_.count);
      Selection selection{previous, longest, longest > shortLength_ ? shortLength_ : -1, longest};
      if (bound == shortLength_) selection.longestUpTo = INT_MAX;
      const bool isBuilt = inRounds.longestAbove != INT_MAX;
      if (!isBuilt && !prefersRounds(longest)) {
        KS_TRY(launchSingleBlock(args_, longest, selection, stream));
      } else {
        if (!isBuilt) {
          inRounds.longestAbove = previous;
          KS_TRY(rounds_.index.build(args_, {args_.longest, args_.isPacked() ? 1 : 0, previous}, stream));
        }
        KS_TRY(prefersTeams(longest) ? team_.launch(args_, rounds_, selection, stream)
                                     : launchBlockRounds(args_, rounds_, longest, selection, stream));
      }
      if (longest == args_.count) break;
      previous = bound;
    }
    return inRounds.longestAbove == INT_MAX ? kOk : rounds_.lists.storeInOrder(args_, inRounds, stream);
  }

 private:
  // The samples of a cloud of this length. In a packed batch it is an estimate.
  int samplesOf(int length) const {
    const std::int64_t share = std::int64_t{args_.slots.rows()} * length / std::max(args_.rows(), 1);
    return static_cast<int>(std::min<std::int64_t>(share, args_.slots.count));
  }

  // The index costs more in a large batch, until the sequential kernel has to share SMs too.
  bool prefersRounds(int longest) const {
    const double forBatch = longest > kMaxBlockPoints ? 0 : 210 * std::min(cloudsPerSm(), 1.0);
    return longest > shortLength_ && samplesOf(longest) >= breakEvenSamples(longest) + forBatch;
  }

  // One block holds more points than kMinTeamPoints, but its rounds grow slow. Many of them repay a team's
  // barriers. It takes more of them as the teams shrink, and the GPU needs a block for every two groups.
  bool prefersTeams(int longest) const {
    return longest > kMaxBlockRoundsPoints ||
           (longest > kMinTeamPoints && samplesOf(longest) >= 1100 + (17000 * cloudsPerSm()) &&
            rounds_.index.groupCapacity <= 2 * limits_.smCount);
  }

  double cloudsPerSm() const { return static_cast<double>(args_.batch) / limits_.smCount; }

  static constexpr int kMinTeamPoints = 8192;

  const Args& args_;
  const DeviceLimits limits_;
  int shortLength_ =
      -1;  // Clouds of at most this length are sampled sequentially, however long the others are.
  Rounds rounds_{};
  TeamRounds team_{};
};

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Args args;
  KS_TRY(unpack(*call, &args));
  return sampleWorkspaceSize(args, bytes);
}

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  return sample(args, *call);
}

}  // namespace

KsStatus sampleWorkspaceSize(const Args& args, std::size_t* bytes) {
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  WorkspaceAllocator allocator(nullptr);
  const Plan counted(args, limits, allocator);
  *bytes = allocator.used();
  return kOk;
}

KsStatus sample(const Args& args, const KsCall& call) {
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  WorkspaceAllocator allocator(call.workspace);
  const Plan plan(args, limits, allocator);
  KS_TRY(allocator.fits(call));
  return plan.launch(streamOf(call));
}

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::fps
