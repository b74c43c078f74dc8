// Matrix products at float32's accuracy on the TF32 tensor cores of sm_80 and later.
//
// TF32 holds either 16-bit type exactly. A float32 factor is split into a high and a low TF32 part, and all
// products of parts are summed except that of the two low ones. A term's relative error is then at most
// 2^-21.
//
// A tile is m16n8k8. With row = lane / 4 and pair = lane % 4, a lane holds these elements:
//
//   a [16,8]      (row, pair), (row + 8, pair), (row, pair + 4), (row + 8, pair + 4)
//   b [8,8]       (pair, row), (pair + 4, row)
//   sums [16,8]   (row, 2 * pair), (row, 2 * pair + 1), and the same two of row + 8
#pragma once

#include <cuda_runtime.h>

namespace ks::split_tf32 {

/// A lane's elements of a factor.
/// @tparam Size 4 for a, and 2 for b.
/// @tparam IsSplit Whether the values may have more bits than TF32 holds.
template <int Size, bool IsSplit>
struct Fragment {
  unsigned high[Size], low[Size];

  __device__ __forceinline__ void set(int i, float value) {
    // TF32 lacks the 13 lowest bits, which are rounded off here.
    high[i] = IsSplit ? (__float_as_uint(value) + 0x1000U) & 0xffffe000U : __float_as_uint(value);
    low[i] = __float_as_uint(value - __uint_as_float(high[i]));
  }
};

/// sums += a * b, for one part of each factor.
__device__ __forceinline__ void multiplyAdd(float (&sums)[4], const unsigned (&a)[4],
                                            const unsigned (&b)[2]) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#endif
}

/// A lane's elements of the sums.
/// @tparam IsSplit Whether either factor is.
template <bool IsSplit>
class Sums {
 public:
  template <bool SplitsA, bool SplitsB>
  __device__ __forceinline__ void addProduct(const Fragment<4, SplitsA>& a, const Fragment<2, SplitsB>& b) {
    static_assert(IsSplit == (SplitsA || SplitsB));
    multiplyAdd(large_, a.high, b.high);
    if constexpr (SplitsB) multiplyAdd(small_, a.high, b.low);
    if constexpr (SplitsA) multiplyAdd(small_, a.low, b.high);
  }

  __device__ __forceinline__ float operator[](int i) const {
    return IsSplit ? large_[i] + small_[i] : large_[i];
  }

 private:
  // The tensor cores truncate each sum, so the products with a low part are summed apart.
  float large_[4] = {};
  float small_[4] = {};
};

}  // namespace ks::split_tf32
