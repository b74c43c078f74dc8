// bias_act. It launches a kernel for each slice of the tensor, and each has too little to do.
#include "common.cuh"

__global__ void biasAct(BiasAct a, int begin, int end) {
  for (int i = begin + (blockIdx.x * kThreads) + threadIdx.x; i < end; i += gridDim.x * kThreads)
    a.y[i] = silu(a.x[i] + a.bias[i % a.C]);
}

static KsStatus launch(const KsCall* call) {
  if (isUnsupported(call)) return kUnsupported;
  if (!isSilu(call)) return kNotSilu;
  const BiasAct a(call);
  const int slice = MENDED ? a.items : blocksFor(a.items, 200);
  const int blocks = blocksFor(slice, MENDED ? 4 * kThreads : kThreads);
  for (int begin = 0; begin < a.items; begin += slice) {
    const int end = min(begin + slice, a.items);
    biasAct<<<blocks, kThreads, 0, streamOf(call)>>>(a, begin, end);  // the flaw shows here
  }
  return kLaunched;
}

KS_KERNEL(bias_act, KS_DEVICE_CUDA, nullptr, launch, nullptr);
