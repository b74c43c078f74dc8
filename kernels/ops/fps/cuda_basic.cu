// The textbook kernel: a block per cloud, distances in global memory, a block-wide reduction for every pick.
#include "kernels/common/device.cuh"
#include "kernels/ops/fps/launchers.h"

namespace ks::fps {
namespace {

constexpr int kMaxThreads = 1024;
// The number of loads that a thread has in flight. With one, this baseline would be slower than the public
// kernels that it represents.
constexpr int kInFlight = 4;

struct Farthest {
  float distance;
  int index;
};

__device__ Farthest warpFarthest(Farthest best) {
  for (int step = kWarp / 2; step > 0; step /= 2) {
    const Farthest other{__shfl_xor_sync(kAllLanes, best.distance, step),
                         __shfl_xor_sync(kAllLanes, best.index, step)};
    if (other.distance > best.distance || (other.distance == best.distance && other.index < best.index))
      best = other;
  }
  return best;
}

__global__ void __launch_bounds__(kMaxThreads) fpsBasicKernel(Args args, float4* workspace) {
  __shared__ Farthest warpBest[2][kWarp];

  const int cloud = blockIdx.x;
  const int thread = threadIdx.x;
  const Point* __restrict__ points = args.cloud(cloud);
  // A point is stored together with its distance, so that one 16-byte load reads both.
  float4* __restrict__ states = workspace + (static_cast<std::size_t>(cloud) * args.count);
  const int length = args.length(cloud);
  const int picks = args.picks(cloud);
  for (int i = thread; i < length; i += blockDim.x)
    states[i] = make_float4(points[i].x, points[i].y, points[i].z, INFINITY);
  for (int step = picks + thread; step < args.samples(cloud); step += blockDim.x) args.store(cloud, step, -1);

  int last = args.first(cloud);
  for (int step = 0; step < picks; ++step) {
    if (thread == 0) args.store(cloud, step, last);
    const Point pick = points[last];
    Farthest best{kPicked, 0};
    for (int base = thread; base < length; base += kInFlight * blockDim.x) {
      float4 loaded[kInFlight];
#pragma unroll
      for (int k = 0; k < kInFlight; ++k) {
        const int next = base + (k * blockDim.x);
        loaded[k] = states[next < length ? next : base];
      }
#pragma unroll
      for (int k = 0; k < kInFlight; ++k) {
        const int i = base + (k * blockDim.x);
        if (i >= length) break;
        const float distance =
            i == last ? kPicked : fminf(loaded[k].w, squaredDistance(position(loaded[k]), pick));
        if (distance != loaded[k].w) states[i].w = distance;
        if (distance > best.distance) best = {distance, i};
      }
    }
    best = warpFarthest(best);
    if (laneId() == 0) warpBest[step % 2][warpId()] = best;
    __syncthreads();
    last = warpFarthest(warpBest[step % 2][laneId() & ((blockDim.x / kWarp) - 1)]).index;
  }
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Args args;
  KS_TRY(unpack(*call, &args));
  WorkspaceAllocator allocator(nullptr);
  allocator.take<float4>(args.batch * args.count);
  *bytes = allocator.used();
  return kOk;
}

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  WorkspaceAllocator allocator(call->workspace);
  auto* states = allocator.take<float4>(args.batch * args.count);
  KS_TRY(allocator.fits(*call));
  int threads = kWarp;
  while (threads < kMaxThreads && threads * kInFlight < args.count) threads *= 2;
  fpsBasicKernel<<<args.batch, threads, 0, streamOf(*call)>>>(args, states);
  return launchStatus();
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::fps
