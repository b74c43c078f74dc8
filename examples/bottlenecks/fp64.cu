// bias_act. A literal without its f makes the whole expression double.
#include "common.cuh"

__global__ void biasAct(BiasAct a) {
  for (int i = (blockIdx.x * kThreads) + threadIdx.x; i < a.items; i += gridDim.x * kThreads) {
    const float z = a.x[i] + a.bias[i % a.C];
#if MENDED
    a.y[i] = z / (1.0f + expf(-z));
#else
    a.y[i] = z / (1.0 + pow(2.718281828459045, -z));  // the flaw shows here
#endif
  }
}

static KsStatus launch(const KsCall* call) {
  if (isUnsupported(call)) return kUnsupported;
  if (!isSilu(call)) return kNotSilu;
  const BiasAct a(call);
  biasAct<<<blocksFor(a.items, 4 * kThreads), kThreads, 0, streamOf(call)>>>(a);
  return kLaunched;
}

KS_KERNEL(bias_act, KS_DEVICE_CUDA, nullptr, launch, nullptr);
