// bias_act. Mended, it is simply at the limit of DRAM. Otherwise it is too, but makes two passes in place of
// one.
#include "common.cuh"

template <bool AddsBias, bool Activates>
__global__ void pass(BiasAct a, const float* from) {
  const int i = 4 * ((blockIdx.x * kThreads) + threadIdx.x);
  if (i >= a.items) return;
  float4 z = *reinterpret_cast<const float4*>(from + i);
  if (AddsBias) {
    const float4 bias = *reinterpret_cast<const float4*>(a.bias + (i % a.C));
    z = {z.x + bias.x, z.y + bias.y, z.z + bias.z, z.w + bias.w};
  }
  if (Activates) z = {silu(z.x), silu(z.y), silu(z.z), silu(z.w)};
  *reinterpret_cast<float4*>(a.y + i) = z;
}

static KsStatus launch(const KsCall* call) {
  if (isUnsupported(call)) return kUnsupported;
  if (!isSilu(call)) return kNotSilu;
  const BiasAct a(call);
  if (a.C % 4 != 0) return {KS_UNSUPPORTED, "the channels must be a multiple of 4"};
  const int blocks = blocksFor(a.items / 4);
  pass<true, MENDED><<<blocks, kThreads, 0, streamOf(call)>>>(a, a.x);
  if (!MENDED) pass<false, true><<<blocks, kThreads, 0, streamOf(call)>>>(a, a.y);
  return kLaunched;
}

KS_KERNEL(bias_act, KS_DEVICE_CUDA, nullptr, launch, nullptr);
