// Moving tensors of any of the three float types to and from float32.
#pragma once

#include "kernels/common/dense/elements.h"
#include "kernels/common/device.cuh"
#include "kernels/common/each_element.cuh"
#include "kernels/common/vector.cuh"

namespace ks {

/// The elements in 16 bytes.
template <class T>
constexpr int kWidest = 16 / sizeof(T);

template <int Width, class T>
__device__ __forceinline__ Vector<Width> loadWidened(const T* address) {
  const auto stored = *reinterpret_cast<const Vector<Width, T>*>(address);
  Vector<Width> wide;
#pragma unroll
  for (int i = 0; i < Width; ++i) wide.lane[i] = widen(stored.lane[i]);
  return wide;
}

template <int Width, class T>
__device__ __forceinline__ void storeNarrowed(T* address, const Vector<Width>& wide) {
  Vector<Width, T> stored;
#pragma unroll
  for (int i = 0; i < Width; ++i) stored.lane[i] = narrow<T>(wide.lane[i]);
  *reinterpret_cast<Vector<Width, T>*>(address) = stored;
}

template <int Width>
__device__ __forceinline__ void addScaled(Vector<Width>& sum, float scale, const Vector<Width>& term) {
#pragma unroll
  for (int i = 0; i < Width; ++i) sum.lane[i] = fmaf(scale, term.lane[i], sum.lane[i]);
}

template <int Width>
__device__ __forceinline__ float addDot(float sum, const Vector<Width>& a, const Vector<Width>& b) {
#pragma unroll
  for (int i = 0; i < Width; ++i) sum = fmaf(a.lane[i], b.lane[i], sum);
  return sum;
}

/// Over each run of `lanes` lanes, a power of two. The whole warp must call it.
__device__ __forceinline__ float sumOverLanes(float value, int lanes) {
#pragma unroll
  for (int step = 1; step < kWarp; step *= 2) {
    if (step < lanes) value += __shfl_xor_sync(kAllLanes, value, step);
  }
  return value;
}

/// The least power of two that covers so many vectors, but no more than `most`.
inline int lanesFor(int vectors, int most = kWarp) {
  int lanes = 1;
  while (lanes < vectors && lanes < most) lanes *= 2;
  return lanes;
}

template <int Width, class T>
__global__ void narrowVectors(const float* sums, T* output, int vectors) {
  const int vector = blockIdx.x * kElementThreads + threadIdx.x;
  if (vector < vectors) storeNarrowed(output + vector * Width, loadWidened<Width>(sums + vector * Width));
}

/// Clears `count` float32 sums, calls add(sums) to queue work that adds to them, and leaves them in `output`.
template <class T, class Add>
KsStatus sumInto(T* output, int count, const KsCall& call, Add add) {
  const cudaStream_t stream = streamOf(call);
  float* sums = nullptr;
  KS_TRY(sumsFor(output, count, call, &sums));
  KS_TRY(status(cudaMemsetAsync(sums, 0, count * sizeof(float), stream)));
  KS_TRY(add(sums));
  if constexpr (!kIsFloat<T>) {
    if (holdsVectors<4>(count, output)) {
      narrowVectors<4>
          <<<divideUp(count / 4, kElementThreads), kElementThreads, 0, stream>>>(sums, output, count / 4);
    } else {
      narrowVectors<1><<<divideUp(count, kElementThreads), kElementThreads, 0, stream>>>(sums, output, count);
    }
  }
  return launchStatus();
}

}  // namespace ks
