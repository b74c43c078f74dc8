// bias_act. A warp loads and stores together, but its first lane computes for all 32.
#include "common.cuh"

__global__ void biasAct(BiasAct a) {
  __shared__ float z[kThreads];
  const int i = (blockIdx.x * kThreads) + threadIdx.x;
  z[threadIdx.x] = i < a.items ? a.x[i] + a.bias[i % a.C] : 0;
  __syncwarp();
  constexpr int kPerLane = MENDED ? 1 : 32;
  if (threadIdx.x % kPerLane == 0) {
    for (int k = threadIdx.x; k < threadIdx.x + kPerLane; ++k)
      z[k] = z[k] / (1 + expf(-z[k]));  // the flaw shows here
  }
  __syncwarp();
  if (i < a.items) a.y[i] = z[threadIdx.x];
}

static KsStatus launch(const KsCall* call) {
  if (isUnsupported(call)) return kUnsupported;
  if (!isSilu(call)) return kNotSilu;
  const BiasAct a(call);
  biasAct<<<blocksFor(a.items), kThreads, 0, streamOf(call)>>>(a);
  return kLaunched;
}

KS_KERNEL(bias_act, KS_DEVICE_CUDA, nullptr, launch, nullptr);
