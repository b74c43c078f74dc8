// Vector loads, stores and arithmetic for float32, float16 and bfloat16 tensors. All arithmetic is float32.
//
// Throughout, the template parameter `Width` is the number of elements in a vector, and `T` is the type in
// memory: float, Half or BFloat16. An address must be aligned for Vector<Width, T>.
#pragma once

#include "kernels/common/dense/elements.h"
#include "kernels/common/device.cuh"
#include "kernels/common/each_element.cuh"
#include "kernels/common/vector.cuh"

namespace ks {

/// The number of elements in the widest vector access, which is 16 bytes.
template <class T>
constexpr int kMaxVectorWidth = 16 / sizeof(T);

/// Converts a vector to float32, with one instruction for each element. For bfloat16 that is a shift or a
/// mask of its 32-bit word.
template <int Width, class T>
__device__ __forceinline__ Vector<Width> widened(const Vector<Width, T> stored) {
  Vector<Width> wide;
  if constexpr (std::is_same_v<T, BFloat16> && Width > 1) {
    const auto words = sameBits<Vector<Width / 2, unsigned>>(stored);
#pragma unroll
    for (int i = 0; i < Width; ++i)
      wide.data[i] = __uint_as_float(i % 2 == 0 ? words.data[i / 2] << 16 : words.data[i / 2] & 0xffff0000U);
  } else {
#pragma unroll
    for (int i = 0; i < Width; ++i) wide.data[i] = widen(stored.data[i]);
  }
  return wide;
}

/// Loads a vector from global or shared memory, and converts it to float32.
template <int Width, class T>
__device__ __forceinline__ Vector<Width> loadWidened(const T* address) {
  assert(isVectorAligned<Width>(address));
  return widened(*reinterpret_cast<const Vector<Width, T>*>(address));
}

/// A view of the same `Width` channels in every row of a read-only matrix.
/// @tparam Streaming Whether the loads are marked evict-first, as in `loadReadOnly`.
template <int Width, class T, bool Streaming = false>
struct StridedVectors {
  const T* first;
  int stride;  ///< in elements

  __device__ __forceinline__ Vector<Width, T> at(int row) const {
    return loadReadOnly<Width, Streaming>(first + static_cast<unsigned>(row * stride));
  }
};

/// Rounds a float32 vector to T.
template <class T, int Width>
__device__ __forceinline__ Vector<Width, T> narrowed(const Vector<Width>& wide) {
  Vector<Width, T> stored;
#pragma unroll
  for (int i = 0; i < Width; ++i) stored.data[i] = narrow<T>(wide.data[i]);
  return stored;
}

/// Rounds a float32 vector to T, and stores it in one access.
template <int Width, class T>
__device__ __forceinline__ void storeNarrowed(T* address, const Vector<Width>& wide) {
  assert(isVectorAligned<Width>(address));
  *reinterpret_cast<Vector<Width, T>*>(address) = narrowed<T>(wide);
}

/// sum += scale * term, with one fused multiply-add for each element.
template <int Width>
__device__ __forceinline__ void addScaled(Vector<Width>& sum, float scale, const Vector<Width>& term) {
#pragma unroll
  for (int i = 0; i < Width; ++i) sum.data[i] = fmaf(scale, term.data[i], sum.data[i]);
}

/// Returns `sum` plus the dot product of `a` and `b`.
template <int Width>
__device__ __forceinline__ float addDot(float sum, const Vector<Width>& a, const Vector<Width>& b) {
#pragma unroll
  for (int i = 0; i < Width; ++i) sum = fmaf(a.data[i], b.data[i], sum);
  return sum;
}

/// A butterfly reduction within each aligned group of `lanes` lanes, where `lanes` is a power of two. Every
/// lane receives its group's sum. The whole warp must call it.
__device__ __forceinline__ float sumOverLanes(float value, int lanes) {
#pragma unroll
  for (int step = 1; step < kWarp; step *= 2) {
    if (step < lanes) value += __shfl_xor_sync(kAllLanes, value, step);
  }
  return value;
}

/// The number of lanes that share a row of `vectors` vectors: the next power of two, up to `maxLanes`.
inline int lanesFor(int vectors, int maxLanes = kWarp) {
  int lanes = 1;
  while (lanes < vectors && lanes < maxLanes) lanes *= 2;
  return lanes;
}

}  // namespace ks
