// bias_act_backward. Every element adds itself to its channel's gradient, so millions of atomics reach a few
// addresses.
#include "common.cuh"

// A block takes `width` channels of kThreads / width rows at a time.
__global__ void backward(const float* gradient, const float* x, const float* bias, int rows, int C, int width,
                         float* xGradient, float* biasGradient) {
  const int height = kThreads / width, c = (blockIdx.y * width) + (threadIdx.x % width);
  const bool isUsed = threadIdx.x < width * height && c < C;
  float sum = 0;
  for (int row = (blockIdx.x * height) + (threadIdx.x / width); isUsed && row < rows;
       row += gridDim.x * height) {
    const int i = (row * C) + c;
    const float z = fminf(fmaxf(x[i] + bias[c], -80), 80), sigmoid = 1 / (1 + expf(-z));
    const float term = xGradient[i] = gradient[i] * sigmoid * (1 + (z * (1 - sigmoid)));
    sum += term;
    if (!MENDED) atomicAdd(biasGradient + c, term);  // the flaw shows here
  }
  if (!MENDED) return;
  __shared__ float sums[kThreads];
  sums[threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x >= width || !isUsed) return;
  for (int other = 1; other < height; ++other) sum += sums[(other * width) + threadIdx.x];
  atomicAdd(biasGradient + c, sum);
}

static KsStatus launch(const KsCall* call) {
  if (isUnsupported(call)) return kUnsupported;
  if (!isSilu(call)) return kNotSilu;
  const int C = call->inputs[2].shape[0], rows = ks_elements(&call->inputs[0]) / C, width = min(C, kThreads);
  const dim3 grid(min(blocksFor(rows, kThreads / width), 1024), blocksFor(C, width));
  cudaMemsetAsync(call->outputs[1].data, 0, C * sizeof(float), streamOf(call));
  backward<<<grid, kThreads, 0, streamOf(call)>>>(
      dataOf<float>(call->inputs[0]), dataOf<float>(call->inputs[1]), dataOf<float>(call->inputs[2]), rows, C,
      width, dataOf<float>(call->outputs[0]), dataOf<float>(call->outputs[1]));
  return kLaunched;
}

KS_KERNEL(bias_act_backward, KS_DEVICE_CUDA, nullptr, launch, nullptr);
