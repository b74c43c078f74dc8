// Step 4: that loop as one CUDA kernel, with 16-byte loads. Try --sweep THREADS=64,256,1024.
#include <kernelscope.h>

#ifndef THREADS
#define THREADS 256
#endif

namespace {

__device__ float gated(float z, float value) { return z / (1 + __expf(-z)) * value; }

// A thread takes four elements, or what is left of them. KernelScope's buffers are aligned for that.
__global__ void swiglu(const float* gate, const float* value, float beta, int64_t count, float* output) {
  const int64_t first = 4 * (int64_t{blockIdx.x} * THREADS + threadIdx.x);
  if (first + 4 > count) {
    for (int64_t i = first; i < count; ++i) output[i] = gated(beta * gate[i], value[i]);
    return;
  }
  const float4 g = *reinterpret_cast<const float4*>(gate + first);
  const float4 v = *reinterpret_cast<const float4*>(value + first);
  *reinterpret_cast<float4*>(output + first) = {gated(beta * g.x, v.x), gated(beta * g.y, v.y),
                                                gated(beta * g.z, v.z), gated(beta * g.w, v.w)};
}

KsStatus launch(const KsCall* call) {
  const int64_t count = ks_elements(&call->outputs[0]);
  swiglu<<<(count + 4 * THREADS - 1) / (4 * THREADS), THREADS, 0, static_cast<cudaStream_t>(call->stream)>>>(
      static_cast<const float*>(call->inputs[0].data), static_cast<const float*>(call->inputs[1].data),
      call->params[2].real, count, static_cast<float*>(call->outputs[0].data));
  return {KS_OK, nullptr};
}

}  // namespace

KS_KERNEL(swiglu, KS_DEVICE_CUDA, nullptr, launch, nullptr);
