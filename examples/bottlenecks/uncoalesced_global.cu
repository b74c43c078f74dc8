// bias_act. With a row for each thread, the lanes of a warp read addresses that are a whole row apart.
#include "common.cuh"

__global__ void biasAct(BiasAct a) {
  const int thread = (blockIdx.x * kThreads) + threadIdx.x;
  const int rows = a.items / a.C;
  for (int step = 0; step < a.C && thread < rows; ++step) {
    const int i = MENDED ? (step * rows) + thread : (thread * a.C) + step;
    const float bias = a.bias[MENDED ? i % a.C : step];
    a.y[i] = silu(a.x[i] + bias);  // the flaw shows here
  }
}

static KsStatus launch(const KsCall* call) {
  if (isUnsupported(call)) return kUnsupported;
  if (!isSilu(call)) return kNotSilu;
  const BiasAct a(call);
  biasAct<<<blocksFor(a.items / a.C), kThreads, 0, streamOf(call)>>>(a);
  return kLaunched;
}

KS_KERNEL(bias_act, KS_DEVICE_CUDA, nullptr, launch, nullptr);
