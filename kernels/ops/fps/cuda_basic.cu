// The textbook kernel: a block per cloud, distances in global memory, a tree reduction for every pick.
#include "kernels/common/device.cuh"
#include "kernels/ops/fps/launchers.h"

namespace ks::fps {
namespace {

constexpr int kMaxThreads = 1024;
// Points that a thread loads before it uses any. One at a time, it would be slower than the public kernels.
constexpr int kInFlight = 4;

__global__ void __launch_bounds__(kMaxThreads) sampleBasic(Args args, float* allDistances) {
  __shared__ float bestDistance[kMaxThreads];
  __shared__ int bestIndex[kMaxThreads];

  const int cloud = blockIdx.x;
  const int thread = threadIdx.x;
  const Point* __restrict__ points = args.cloud(cloud);
  float* __restrict__ distances = allDistances + static_cast<std::size_t>(cloud) * args.count;
  const int length = args.length(cloud);
  const int picks = args.picks(cloud);
  for (int i = thread; i < length; i += blockDim.x) distances[i] = INFINITY;
  for (int step = picks + thread; step < args.samples; step += blockDim.x) args.store(cloud, step, -1);

  int last = args.first(cloud);
  for (int step = 0; step < picks; ++step) {
    if (thread == 0) args.store(cloud, step, last);
    const Point pick = points[last];
    float farthest = kPicked;
    int farthestIndex = 0;
    for (int base = thread; base < length; base += kInFlight * blockDim.x) {
      float before[kInFlight];
      float toPick[kInFlight];
#pragma unroll
      for (int k = 0; k < kInFlight; ++k) {
        const int next = base + k * blockDim.x;
        const int i = next < length ? next : base;
        before[k] = distances[i];
        toPick[k] = squaredDistance(points[i], pick);
      }
#pragma unroll
      for (int k = 0; k < kInFlight; ++k) {
        const int i = base + k * blockDim.x;
        if (i >= length) break;
        const float distance = i == last ? kPicked : fminf(before[k], toPick[k]);
        if (distance != before[k]) distances[i] = distance;
        if (distance > farthest) {
          farthest = distance;
          farthestIndex = i;
        }
      }
    }
    bestDistance[thread] = farthest;
    bestIndex[thread] = farthestIndex;
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
      if (thread < half) {
        const float other = bestDistance[thread + half];
        const int otherIndex = bestIndex[thread + half];
        if (other > farthest || (other == farthest && otherIndex < farthestIndex)) {
          bestDistance[thread] = farthest = other;
          bestIndex[thread] = farthestIndex = otherIndex;
        }
      }
      __syncthreads();
    }
    last = bestIndex[0];
    __syncthreads();
  }
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Args args;
  KS_TRY(unpack(*call, &args));
  Carver carver(nullptr);
  carver.take<float>(args.batch * args.count);
  *bytes = carver.used();
  return kOk;
}

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  Carver carver(call->workspace);
  auto* distances = carver.take<float>(args.batch * args.count);
  KS_TRY(carver.fits(*call));
  int threads = kWarp;
  while (threads < kMaxThreads && threads * 2 <= args.count) threads *= 2;
  sampleBasic<<<args.batch, threads, 0, streamOf(*call)>>>(args, distances);
  return launchStatus();
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::fps
