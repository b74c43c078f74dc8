// The tuned variant. A small cloud is sampled by one block, with its points in registers and one barrier a
// pick; a large one in parallel rounds (cuda_rounds.cu).
#include "kernels/ops/fps/cuda_rounds.cuh"

namespace ks::fps {
namespace {

// Eight points take 32 registers, half of what a thread in a full block may have.
constexpr int kMaxPointsPerThread = 8;
constexpr int kMaxThreads = 1024;

// A thread holds consecutive points, so among equal distances the lowest lane of the lowest warp wins.
template <int PointsPerThread>
__global__ void __launch_bounds__(kMaxThreads) sampleInBlock(Args args) {
  // Two sides, so that a warp may write the next step's entry while others still read this one's.
  __shared__ int2 warpBest[2][kWarp];

  const int cloud = blockIdx.x;
  const Point* __restrict__ points = args.cloud(cloud);
  const int length = args.length(cloud);
  const int picks = args.picks(cloud);
  const int base = threadIdx.x * PointsPerThread;
  const bool laneHasWarp = laneId() < blockDim.x / kWarp;
  for (int step = picks + threadIdx.x; step < args.samples; step += blockDim.x) args.store(cloud, step, -1);

  Point mine[PointsPerThread];
  float distances[PointsPerThread];
#pragma unroll
  for (int i = 0; i < PointsPerThread; ++i) {
    mine[i] = base + i < length ? points[base + i] : Point{};
    distances[i] = base + i < length ? INFINITY : kPicked;
  }

  int last = args.first(cloud);
  for (int step = 0; step < picks; ++step) {
    const Point pick = points[last];
    if (threadIdx.x == 0) args.store(cloud, step, last);
    float farthest = kPicked;
#pragma unroll
    for (int i = 0; i < PointsPerThread; ++i) {
      distances[i] = fminf(last - base == i ? kPicked : distances[i], squaredDistance(mine[i], pick));
      farthest = fmaxf(farthest, distances[i]);
    }
    int index = base;
#pragma unroll
    for (int i = PointsPerThread - 1; i >= 0; --i) index = distances[i] == farthest ? base + i : index;

    // As signed integers, the bits of distances keep their order, and kPicked stays under them all.
    const int bits = __float_as_int(farthest);
    const int warpBits = warpMax(bits);
    const int negatedIndex = warpMax(bits == warpBits ? -index : INT_MIN);
    if (laneId() == 0) warpBest[step % 2][warpId()] = make_int2(warpBits, negatedIndex);
    __syncthreads();
    const int2 best = laneHasWarp ? warpBest[step % 2][laneId()] : make_int2(INT_MIN, INT_MIN);
    last = -warpMax(best.x == warpMax(best.x) ? best.y : INT_MIN);
  }
}

bool fitsOneBlock(const Args& args) { return args.count <= kMaxPointsPerThread * kMaxThreads; }

template <int PointsPerThread>
KsStatus launchInBlock(const Args& args, cudaStream_t stream) {
  const int threads = divideUp(args.count, PointsPerThread * kWarp) * kWarp;
  sampleInBlock<PointsPerThread><<<args.batch, threads, 0, stream>>>(args);
  return launchStatus();
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Args args;
  KS_TRY(unpack(*call, &args));
  *bytes = 0;
  return fitsOneBlock(args) ? kOk : roundsWorkspaceSize(args, bytes);
}

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  if (!fitsOneBlock(args)) return launchRounds(args, *call);
  // A step is bound by latency until every scheduler has a warp or two; past that, fewer warps reduce faster.
  if (args.count <= 256) return launchInBlock<2>(args, streamOf(*call));
  if (args.count <= 1024) return launchInBlock<4>(args, streamOf(*call));
  return launchInBlock<kMaxPointsPerThread>(args, streamOf(*call));
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::fps
