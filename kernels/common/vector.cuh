// Neighbouring channels, moved by one instruction.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace ks {

template <int Width, class T = float>
struct alignas(Width * sizeof(T) < 16 ? Width * sizeof(T) : 16) Vector {
  T data[Width];
};

/// Whether rows of so many channels, in these arrays, are made of aligned vectors.
template <int Width, class... Elements>
bool canVectorise(int channels, Elements*... arrays) {
  return channels % Width == 0 &&
         (... && (reinterpret_cast<std::uintptr_t>(arrays) % alignof(Vector<Width, Elements>) == 0));
}

/// For memory that no kernel is writing. What is read `Once` is the first to leave the caches.
template <int Width, bool Streaming = false, class T>
__device__ Vector<Width, T> loadReadOnly(const T* address) {
  constexpr int kBytes = Width * sizeof(T);
  using Narrow = std::conditional_t<kBytes == 2, unsigned short, float>;
  using Bits = std::conditional_t<kBytes == 16, float4, std::conditional_t<kBytes == 8, float2, Narrow>>;
  const auto* source = reinterpret_cast<const Bits*>(address);
  const Bits bits = Streaming ? __ldcs(source) : __ldg(source);
  Vector<Width, T> vector;
  memcpy(&vector, &bits, kBytes);
  return vector;
}

/// Leaves the caches to what is gathered from.
__device__ inline void storeStreaming(float* address, Vector<1> value) { __stcs(address, value.data[0]); }
__device__ inline void storeStreaming(float* address, Vector<4> value) {
  __stcs(reinterpret_cast<float4*>(address),
         make_float4(value.data[0], value.data[1], value.data[2], value.data[3]));
}

/// Atomically.
template <int Width>
__device__ void atomicAddVector(float* address, const Vector<Width>& value) {
#pragma unroll
  for (int i = 0; i < Width; ++i) atomicAdd(address + i, value.data[i]);
}
#if __CUDA_ARCH__ >= 900
// From sm_90 on, one atomic adds four floats.
__device__ inline void atomicAddVector(float* address, const Vector<4>& value) {
  atomicAdd(reinterpret_cast<float4*>(address),
            make_float4(value.data[0], value.data[1], value.data[2], value.data[3]));
}
#endif

}  // namespace ks
