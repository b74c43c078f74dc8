// Conditional vector loads that stay in flight.
#pragma once

#include "kernels/common/dense/elements.cuh"

namespace ks {

/// A vector as the registers that one load fills. The result of a conditional load of separate 16-bit
/// elements is unpacked at once, which waits for it, so a thread would have only one such load in flight.
template <int Width, class T>
struct PackedVector {
  BitsOfSize<Width * sizeof(T)> bits;

  /// Loads from global memory that no running kernel writes, or gives zeros unless `wanted`.
  /// @tparam Streaming Whether the load is marked evict-first, as in `loadReadOnly`.
  template <bool Streaming = false>
  __device__ __forceinline__ void loadIf(bool wanted, const T* address) {
    assert(!wanted || isVectorAligned<Width>(address));
    bits = {};
    const auto* source = reinterpret_cast<const decltype(bits)*>(address);
    if (wanted) bits = Streaming ? __ldcs(source) : __ldg(source);
  }

  __device__ __forceinline__ Vector<Width> values() const {
    return widened(sameBits<Vector<Width, T>>(bits));
  }
};

}  // namespace ks
