// correlation, in tiles. A tile's rows have 32 floats, so the lanes of a warp, which read one column, all
// reach the same bank.
#include "common.cuh"

constexpr int kTile = 64;   // pixels, and disparities
constexpr int kChunk = 32;  // channels
constexpr int kPerThread = kTile * kTile / kThreads;
constexpr int kRow = MENDED ? kChunk + 1 : kChunk;

__global__ void correlate(Correlation a, int tilesX, int tilesD) {
  __shared__ float left[kTile][kRow], right[2 * kTile][kRow];
  const int x0 = blockIdx.x % tilesX * kTile, d0 = blockIdx.x / tilesX % tilesD * kTile;
  const int y = blockIdx.x / tilesX / tilesD % a.H, group = blockIdx.x / tilesX / tilesD / a.H;
  const int x = threadIdx.x % kTile, firstD = threadIdx.x / kTile * kPerThread;
  float sums[kPerThread] = {};
  for (int c0 = 0; c0 < a.channels; c0 += kChunk) {
    const int chunk = min(kChunk, a.channels - c0);
    for (int c = threadIdx.x / kTile; c < chunk; c += kThreads / kTile) {
      const int row = ((((group * a.channels) + c0 + c) * a.H) + y) * a.W;
      const auto at = [&](const float* image, int column) {
        return column >= 0 && column < a.W ? image[row + column] : 0;
      };
      left[x][c] = at(a.left, x0 + x);
      right[x][c] = at(a.right, x0 - d0 - kTile + x);
      right[kTile + x][c] = at(a.right, x0 - d0 + x);
    }
    __syncthreads();
#pragma unroll 1
    for (int c = 0; c < chunk; ++c) {
#pragma unroll
      for (int k = 0; k < kPerThread; ++k)
        sums[k] += left[x][c] * right[kTile + x - firstD - k][c];  // the flaw shows here
    }
    __syncthreads();
  }
#pragma unroll
  for (int k = 0; k < kPerThread; ++k) {
    const int d = d0 + firstD + k;
    if (d < a.D && x0 + x < a.W)
      a.volume[(((((group * a.D) + d) * a.H) + y) * a.W) + x0 + x] = x0 + x >= d ? sums[k] / a.channels : 0;
  }
}

static KsStatus launch(const KsCall* call) {
  if (isUnsupported(call)) return kUnsupported;
  const Correlation a(call);
  const int tilesX = blocksFor(a.W, kTile), tilesD = blocksFor(a.D, kTile);
  correlate<<<tilesX * tilesD * a.H * a.groups, kThreads, 0, streamOf(call)>>>(a, tilesX, tilesD);
  return kLaunched;
}

KS_KERNEL(correlation, KS_DEVICE_CUDA, nullptr, launch, nullptr);
