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
__global__ void __launch_bounds__(Warps* kWarp) fpsSingleBlockKernel(Args args) {
  constexpr int kCapacity = PointsPerThread * Warps * kWarp;
  static_assert(kCapacity <= kMaxBlockPoints);
  // If the cloud fits, a copy in shared memory gives the pick's position with a little less latency than L1
  // does.
  constexpr bool kCopied = kCapacity <= 2048;
  __shared__ float4 copy[kCopied ? kCapacity : 1];
  __shared__ unsigned short order[kCapacity];

  const int cloud = blockIdx.x;
  const float* __restrict__ coordinates = reinterpret_cast<const float*>(args.cloud(cloud));
  const auto load = [&](unsigned index) {
    const float* p = coordinates + (3 * index);
    return Point{__ldg(p), __ldg(p + 1), __ldg(p + 2)};
  };
  const int length = args.length(cloud);
  const int picks = args.picks(cloud);
  const int base = threadIdx.x * PointsPerThread;
  for (int step = picks + threadIdx.x; step < args.samples; step += blockDim.x) args.store(cloud, step, -1);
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
  if (count > 4096) return 160;
  return count > 1024 ? 320 : 768;
}

// The index costs more in a large batch, whereas the sequential kernel gains from sharing SMs.
bool prefersRounds(const Args& args, int smCount) {
  return args.samples >= breakEvenSamples(args.count) * std::min(1 + (args.batch / (1.5 * smCount)), 2.4);
}

template <int PointsPerThread, int Warps>
KsStatus launchInBlock(const Args& args, cudaStream_t stream) {
  fpsSingleBlockKernel<PointsPerThread, Warps><<<args.batch, Warps * kWarp, 0, stream>>>(args);
  return launchStatus();
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Args args;
  KS_TRY(unpack(*call, &args));
  *bytes = 0;
  if (args.count > kMaxBlockRoundsPoints) return teamRoundsWorkspaceSize(args, bytes);
  // This ignores the batch, so that a smaller problem never needs a larger workspace.
  return args.samples >= breakEvenSamples(args.count) ? blockRoundsWorkspaceSize(args, bytes) : kOk;
}

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  if (args.count > kMaxBlockRoundsPoints) return launchTeamRounds(args, *call);
  if (prefersRounds(args, limits.smCount)) return launchBlockRounds(args, *call);
  // A single warp needs no barrier. Larger clouds get one warp for each of the SM's four schedulers, and more
  // warps only when the points would not fit in their registers.
  const cudaStream_t stream = streamOf(*call);
  if (args.count <= 64) return launchInBlock<2, 1>(args, stream);
  if (args.count <= 256) return launchInBlock<2, 4>(args, stream);
  if (args.count <= 512) return launchInBlock<4, 4>(args, stream);
  if (args.count <= 1024) return launchInBlock<8, 4>(args, stream);
  if (args.count <= 2048) return launchInBlock<16, 4>(args, stream);
  if (args.count <= 4096) return launchInBlock<32, 4>(args, stream);
  return launchInBlock<16, 16>(args, stream);
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::fps
