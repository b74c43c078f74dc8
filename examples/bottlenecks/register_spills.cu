// correlation. A thread keeps 16 sums in an array, which lives in local memory unless its loop is unrolled.
#include "common.cuh"

constexpr int kPerThread = 16;  // disparities
constexpr int kUnrolled = MENDED ? kPerThread : 1;

__global__ void correlate(Correlation a, int tilesD) {
  const int area = a.H * a.W, thread = (blockIdx.x * kThreads) + threadIdx.x;
  const int pixel = thread % area, d0 = thread / area % tilesD * kPerThread, group = thread / area / tilesD;
  if (group >= a.groups) return;
  const int count = min(min(kPerThread, a.D - d0), (pixel % a.W) - d0 + 1);
  float sums[kPerThread] = {};
  for (int c = 0; c < a.channels; ++c) {
    const int at = (((group * a.channels) + c) * area) + pixel;
    const float left = a.left[at];
#pragma unroll kUnrolled
    for (int k = 0; k < kPerThread; ++k) {
      if (k < count) sums[k] += left * a.right[at - d0 - k];  // the flaw shows here
    }
  }
#pragma unroll
  for (int k = 0; k < kPerThread; ++k) {
    if (d0 + k < a.D) a.volume[(((group * a.D) + d0 + k) * area) + pixel] = sums[k] / a.channels;
  }
}

static KsStatus launch(const KsCall* call) {
  if (isUnsupported(call)) return kUnsupported;
  const Correlation a(call);
  const int tilesD = blocksFor(a.D, kPerThread);
  correlate<<<blocksFor(a.groups * tilesD * a.H * a.W), kThreads, 0, streamOf(call)>>>(a, tilesD);
  return kLaunched;
}

KS_KERNEL(correlation, KS_DEVICE_CUDA, nullptr, launch, nullptr);
