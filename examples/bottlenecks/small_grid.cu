// bias_act. A grid-stride loop is right with any grid, but 16 blocks leave most SMs idle.
#include "common.cuh"

__global__ void biasAct(BiasAct a) {
  for (int i = (blockIdx.x * blockDim.x) + threadIdx.x; i < a.items; i += gridDim.x * blockDim.x)
    a.y[i] = silu(a.x[i] + a.bias[i % a.C]);
}

static KsStatus launch(const KsCall* call) {
  if (isUnsupported(call)) return kUnsupported;
  if (!isSilu(call)) return kNotSilu;
  const BiasAct a(call);
  const int blocks = MENDED ? blocksFor(a.items, 4 * kThreads) : 16;
  biasAct<<<blocks, kThreads, 0, streamOf(call)>>>(a);  // the flaw shows here
  return kLaunched;
}

KS_KERNEL(bias_act, KS_DEVICE_CUDA, nullptr, launch, nullptr);
