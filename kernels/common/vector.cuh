// Neighbouring channels, moved by one instruction.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace ks {

template <int Width>
struct alignas(Width * sizeof(float)) Vector {
  float lane[Width];
};

/// Whether rows of so many channels, in these arrays, are made of aligned vectors.
template <int Width, class... Pointers>
bool holdsVectors(int channels, Pointers... arrays) {
  return channels % Width == 0 &&
         (... && (reinterpret_cast<std::uintptr_t>(arrays) % sizeof(Vector<Width>) == 0));
}

/// For memory that no kernel is writing.
template <int Width>
__device__ Vector<Width> loadReadOnly(const float* address) {
  if constexpr (Width == 4) {
    const float4 value = __ldg(reinterpret_cast<const float4*>(address));
    return {{value.x, value.y, value.z, value.w}};
  } else {
    return {{__ldg(address)}};
  }
}

/// Leaves the caches to what is gathered from.
__device__ inline void storeStreaming(float* address, Vector<1> value) { __stcs(address, value.lane[0]); }
__device__ inline void storeStreaming(float* address, Vector<4> value) {
  __stcs(reinterpret_cast<float4*>(address),
         make_float4(value.lane[0], value.lane[1], value.lane[2], value.lane[3]));
}

}  // namespace ks
