// Lets a CPU loop read and write float32, whatever its tensors' type.
#pragma once

#include <array>

#include "kernels/common/dense/elements.h"

namespace ks {

/// Converts `count` contiguous elements. float16 uses F16C instructions if the CPU has them.
void convertRun(const Half* from, float* to, int count);
void convertRun(const BFloat16* from, float* to, int count);
void convertRun(const float* from, Half* to, int count);
void convertRun(const float* from, BFloat16* to, int count);

/// A float32 view of a contiguous run of elements. A float32 tensor is used in place, and a 16-bit one is
/// converted through a buffer.
/// @tparam T The element type: float, Half or BFloat16.
/// @tparam MaxLength The number of elements in the longest run.
template <class T, int MaxLength>
class FloatRun {
 public:
  const float* read(const T* from, int count) {
    if constexpr (kIsFloat<T>) {
      return from;
    } else {
      convertRun(from, buffer_.data(), count);
      return buffer_.data();
    }
  }

  /// Returns the array that the caller fills before it calls `write` with the same `to`.
  float* outputBuffer(T* to) {
    if constexpr (kIsFloat<T>) {
      return to;
    } else {
      return buffer_.data();
    }
  }

  void write(T* to, int count) const {
    if constexpr (!kIsFloat<T>) convertRun(buffer_.data(), to, count);
  }

 private:
  std::array<float, kIsFloat<T> ? 0 : MaxLength> buffer_;
};

}  // namespace ks
