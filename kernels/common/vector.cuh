// Vectorised memory accesses: one instruction loads, stores or atomically adds several adjacent elements.
#pragma once

#include <cuda_runtime.h>

#include <cassert>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace ks {

/// Adjacent elements, aligned so that the compiler moves them with the widest instruction, of up to 16 bytes.
/// @tparam Width The number of elements, which is a power of two.
/// @tparam T The element type.
template <int Width, class T = float>
struct alignas(Width * sizeof(T) < 16 ? Width * sizeof(T) : 16) Vector {
  T data[Width];
};

/// Whether `address` is aligned for a vector of `Width` elements. Debug builds assert this at each access.
template <int Width, class T>
__host__ __device__ bool isVectorAligned(const T* address) {
  return reinterpret_cast<std::uintptr_t>(address) % alignof(Vector<Width, T>) == 0;
}

/// Whether every row of `channels` elements, in each of the arrays, consists of whole aligned vectors.
/// Tensors are only guaranteed to be aligned to one element, so a launcher must check this before it chooses
/// Width > 1.
template <int Width, class... Elements>
bool canVectorise(std::size_t channels, Elements*... arrays) {
  return channels % Width == 0 && (... && isVectorAligned<Width>(arrays));
}

/// A built-in type of 2, 4, 8 or 16 bytes, for which the cache-hint intrinsics have an overload.
template <int Bytes>
using BitsOfSize = std::conditional_t<
    Bytes == 16, float4,
    std::conditional_t<Bytes == 8, float2, std::conditional_t<Bytes == 2, unsigned short, float>>>;

/// Loads a vector from global memory that no running kernel writes.
/// @tparam Width The number of elements.
/// @tparam Streaming Whether to mark the load evict-first (__ldcs), for data that is read only once.
///     Otherwise it goes through the read-only cache (__ldg).
template <int Width, bool Streaming = false, class T>
__device__ Vector<Width, T> loadReadOnly(const T* address) {
  constexpr int kBytes = Width * sizeof(T);
  using Bits = BitsOfSize<kBytes>;
  static_assert(sizeof(Bits) == kBytes, "a vector load moves 2, 4, 8 or 16 bytes");
  assert(isVectorAligned<Width>(address));
  const auto* source = reinterpret_cast<const Bits*>(address);
  const Bits bits = Streaming ? __ldcs(source) : __ldg(source);
  Vector<Width, T> vector;
  memcpy(&vector, &bits, kBytes);
  return vector;
}

__device__ inline void prefetchToL1(const void* address) {
  asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
}
__device__ inline void prefetchToL2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// An evict-first store, so that the output does not push the gathered inputs out of the caches.
template <int Width, class T>
__device__ void storeStreaming(T* address, Vector<Width, T> value) {
  BitsOfSize<sizeof value> bits;
  static_assert(sizeof bits == sizeof value, "a vector store moves 2, 4, 8 or 16 bytes");
  assert(isVectorAligned<Width>(address));
  memcpy(&bits, &value, sizeof bits);
  __stcs(reinterpret_cast<decltype(bits)*>(address), bits);
}

/// Adds a vector to global memory, with one atomic for each element.
template <int Width>
__device__ void atomicAddVector(float* address, const Vector<Width>& value) {
#pragma unroll
  for (int i = 0; i < Width; ++i) atomicAdd(address + i, value.data[i]);
}
#if __CUDA_ARCH__ >= 900
// From sm_90 on, one atomic adds four floats.
__device__ inline void atomicAddVector(float* address, const Vector<4>& value) {
  assert(isVectorAligned<4>(address));
  atomicAdd(reinterpret_cast<float4*>(address),
            make_float4(value.data[0], value.data[1], value.data[2], value.data[3]));
}
#endif

}  // namespace ks
