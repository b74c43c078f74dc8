// Lets a CPU loop read and write float32, whatever its tensors' type.
#pragma once

#include <array>

#include "kernels/common/dense/elements.h"

namespace ks {

/// By the CPU's own instructions, where it has them.
void convertRun(const Half* from, float* to, int count);
void convertRun(const BFloat16* from, float* to, int count);
void convertRun(const float* from, Half* to, int count);
void convertRun(const float* from, BFloat16* to, int count);

/// Stands for one run of at most `Longest` elements. A float32 tensor is used in place.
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

  /// Where to put what `write` will then store at `to`.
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
