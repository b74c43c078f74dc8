// Moving tensors of any of the three float types to and from float32.
#pragma once

#include "kernels/common/dense/elements.h"
#include "kernels/common/device.cuh"
#include "kernels/common/each_element.cuh"
#include "kernels/common/vector.cuh"

namespace ks {

/// The elements in 16 bytes.
template <class T>
constexpr int kMaxVectorWidth = 16 / sizeof(T);

template <int Width, class T>
__device__ __forceinline__ Vector<Width> widened(const Vector<Width, T> stored) {
  Vector<Width> wide;
#pragma unroll
  for (int i = 0; i < Width; ++i) wide.data[i] = widen(stored.data[i]);
  return wide;
}

template <int Width, class T>
__device__ __forceinline__ Vector<Width> loadWidened(const T* address) {
  return widened(*reinterpret_cast<const Vector<Width, T>*>(address));
}

/// The same few channels of every row of a matrix that no kernel is writing.
template <int Width, class T, bool Streaming = false>
struct StridedVectors {
  const T* first;
  int stride;  ///< in elements

  __device__ __forceinline__ Vector<Width, T> at(int row) const {
    return loadReadOnly<Width, Streaming>(first + static_cast<unsigned>(row * stride));
  }
};

template <int Width, class T>
__device__ __forceinline__ void storeNarrowed(T* address, const Vector<Width>& wide) {
  Vector<Width, T> stored;
#pragma unroll
  for (int i = 0; i < Width; ++i) stored.data[i] = narrow<T>(wide.data[i]);
  *reinterpret_cast<Vector<Width, T>*>(address) = stored;
}

template <int Width>
__device__ __forceinline__ void addScaled(Vector<Width>& sum, float scale, const Vector<Width>& term) {
#pragma unroll
  for (int i = 0; i < Width; ++i) sum.data[i] = fmaf(scale, term.data[i], sum.data[i]);
}

template <int Width>
__device__ __forceinline__ float addDot(float sum, const Vector<Width>& a, const Vector<Width>& b) {
#pragma unroll
  for (int i = 0; i < Width; ++i) sum = fmaf(a.data[i], b.data[i], sum);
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
inline int lanesFor(int vectors, int maxLanes = kWarp) {
  int lanes = 1;
  while (lanes < vectors && lanes < maxLanes) lanes *= 2;
  return lanes;
}

}  // namespace ks
