// Conversions of one vector between float32 and the 16-bit floats, with the same results as `widen` and
// `narrow`. They use x86 intrinsics, because compilers do not generate F16C instructions when they vectorise
// a loop, and make poor code for a loop of one vector whose elements differ in size.
#pragma once

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "kernels/core/half.h"

namespace ks {

/// @tparam N The number of elements. Only the specialisations convert anything.
template <int N>
struct VectorConversion {};

#ifdef __x86_64__
template <>
struct VectorConversion<1> {
  [[gnu::target("f16c")]] static void convert(const Half* from, float* to) { *to = _cvtsh_ss(from->bits); }
  [[gnu::target("f16c")]] static void convert(const float* from, Half* to) {
    to->bits = _mm_extract_epi16(_mm_cvtps_ph(_mm_set_ss(*from), _MM_FROUND_TO_NEAREST_INT), 0);
  }
};

template <>
struct VectorConversion<4> {
  [[gnu::target("f16c")]] static void convert(const Half* from, float* to) {
    _mm_storeu_ps(to, _mm_cvtph_ps(_mm_loadu_si64(from)));
  }
  [[gnu::target("f16c")]] static void convert(const float* from, Half* to) {
    _mm_storeu_si64(to, _mm_cvtps_ph(_mm_loadu_ps(from), _MM_FROUND_TO_NEAREST_INT));
  }
  static void convert(const BFloat16* from, float* to) {
    _mm_storeu_ps(to, _mm_castsi128_ps(_mm_unpacklo_epi16(_mm_setzero_si128(), _mm_loadu_si64(from))));
  }
};

template <>
struct VectorConversion<8> {
  [[gnu::target("f16c")]] static void convert(const Half* from, float* to) {
    _mm256_storeu_ps(to, _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from))));
  }
  [[gnu::target("f16c")]] static void convert(const float* from, Half* to) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to),
                     _mm256_cvtps_ph(_mm256_loadu_ps(from), _MM_FROUND_TO_NEAREST_INT));
  }
  /// The load itself broadcasts, which leaves one shuffle. An index of -1 gives a zero byte.
  [[gnu::target("avx2")]] static void convert(const BFloat16* from, float* to) {
    const __m256i twice =
        _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
    const __m256i toHighHalves =
        _mm256_setr_epi8(-1, -1, 0, 1, -1, -1, 2, 3, -1, -1, 4, 5, -1, -1, 6, 7,  //
                         -1, -1, 8, 9, -1, -1, 10, 11, -1, -1, 12, 13, -1, -1, 14, 15);
    _mm256_storeu_ps(to, _mm256_castsi256_ps(_mm256_shuffle_epi8(twice, toHighHalves)));
  }
  [[gnu::target("avx2")]] static void convert(const float* from, BFloat16* to) {
    const __m256 values = _mm256_loadu_ps(from);
    const __m256i bits = _mm256_castps_si256(values);
    const __m256i odd = _mm256_and_si256(_mm256_srli_epi32(bits, 16), _mm256_set1_epi32(1));
    const __m256i rounded = _mm256_add_epi32(_mm256_add_epi32(bits, _mm256_set1_epi32(0x7fff)), odd);
    const __m256i isNan = _mm256_castps_si256(_mm256_cmp_ps(values, values, _CMP_UNORD_Q));
    const __m256i high = _mm256_blendv_epi8(_mm256_srli_epi32(rounded, 16), _mm256_set1_epi32(0x7fff), isNan);
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to),
                     _mm_packus_epi32(_mm256_castsi256_si128(high), _mm256_extracti128_si256(high, 1)));
  }
};

/// Two AVX2 vectors at once. Their high and low halves are gathered first, so that each step rounds all 16.
[[gnu::target("avx2")]] inline void narrowTwoVectors(const float* from, BFloat16* to) {
  const __m256 a = _mm256_loadu_ps(from);
  const __m256 b = _mm256_loadu_ps(from + 8);
  if (_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_UNORD_Q)) != 0) [[unlikely]] {
    VectorConversion<8>::convert(from, to);
    VectorConversion<8>::convert(from + 8, to + 8);
    return;
  }
  const __m256i lowsFirst =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
  const __m256i ofA = _mm256_shuffle_epi8(_mm256_castps_si256(a), lowsFirst);
  const __m256i ofB = _mm256_shuffle_epi8(_mm256_castps_si256(b), lowsFirst);
  const __m256i high = _mm256_unpackhi_epi64(ofA, ofB);
  // With its top bit flipped, a low half is positive if it is over half of a unit. An odd high half tips a
  // tie.
  const __m256i excess = _mm256_xor_si256(_mm256_unpacklo_epi64(ofA, ofB), _mm256_set1_epi16(INT16_MIN));
  const __m256i roundsUp = _mm256_cmpgt_epi16(
      _mm256_or_si256(excess, _mm256_and_si256(high, _mm256_set1_epi16(1))), _mm256_setzero_si256());
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to),
                      _mm256_permute4x64_epi64(_mm256_sub_epi16(high, roundsUp), _MM_SHUFFLE(3, 1, 2, 0)));
}

// The masked forms avoid a false warning about an uninitialised variable in GCC's headers.
template <>
struct VectorConversion<16> {
  static constexpr __mmask16 kAll = 0xffff;

  [[gnu::target("avx512f")]] static void convert(const Half* from, float* to) {
    _mm512_storeu_ps(to,
                     _mm512_maskz_cvtph_ps(kAll, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from))));
  }
  [[gnu::target("avx512f")]] static void convert(const float* from, Half* to) {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to),
                        _mm512_maskz_cvtps_ph(kAll, _mm512_loadu_ps(from), _MM_FROUND_TO_NEAREST_INT));
  }
  [[gnu::target("avx512f")]] static void convert(const BFloat16* from, float* to) {
    const __m512i bits =
        _mm512_maskz_cvtepu16_epi32(kAll, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
    _mm512_storeu_ps(to, _mm512_castsi512_ps(_mm512_maskz_slli_epi32(kAll, bits, 16)));
  }
  [[gnu::target("avx512f")]] static void convert(const float* from, BFloat16* to) {
    const __m512 values = _mm512_loadu_ps(from);
    const __m512i bits = _mm512_castps_si512(values);
    const __m512i tie = _mm512_set1_epi32(0x7fff);
    const __mmask16 odd = _mm512_test_epi32_mask(bits, _mm512_set1_epi32(0x10000));
    const __m512i rounded =
        _mm512_mask_add_epi32(_mm512_add_epi32(bits, tie), odd, bits, _mm512_set1_epi32(0x8000));
    // A NaN's lane keeps 0x7fff, which is a NaN too.
    const __m512i high =
        _mm512_mask_srli_epi32(tie, _mm512_cmp_ps_mask(values, values, _CMP_ORD_Q), rounded, 16);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm512_maskz_cvtepi32_epi16(kAll, high));
  }
};
#endif

}  // namespace ks
