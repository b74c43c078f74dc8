// bias_act. It keeps the biases in an array that is sized for the worst case, so few blocks fit on an SM.
#include "common.cuh"

constexpr int kMaxChannels = MENDED ? 1024 : 12000;
constexpr int kBlock = 64;
constexpr int kPerThread = 16;

__global__ void biasAct(BiasAct a) {
  __shared__ float bias[kMaxChannels];  // the flaw shows here
  for (int c = threadIdx.x; c < a.C; c += kBlock) bias[c] = a.bias[c];
  __syncthreads();
  const int first = (blockIdx.x * kBlock * kPerThread) + threadIdx.x;
  for (int i = first; i < min(first + (kBlock * kPerThread), a.items); i += kBlock)
    a.y[i] = silu(a.x[i] + bias[i % a.C]);
}

static KsStatus launch(const KsCall* call) {
  if (isUnsupported(call)) return kUnsupported;
  if (!isSilu(call)) return kNotSilu;
  const BiasAct a(call);
  if (a.C > kMaxChannels) return {KS_UNSUPPORTED, "the biases do not fit in shared memory"};
  biasAct<<<blocksFor(a.items, kBlock * kPerThread), kBlock, 0, streamOf(call)>>>(a);
  return kLaunched;
}

KS_KERNEL(bias_act, KS_DEVICE_CUDA, nullptr, launch, nullptr);
