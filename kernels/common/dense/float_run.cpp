#include "kernels/common/dense/float_run.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace ks {
namespace {

// These convert whole vectors, and return the number of elements converted. They use intrinsics because
// compilers do not generate F16C instructions when they vectorise a loop.
#ifdef __x86_64__
constexpr int kLanes = 8;

__attribute__((target("avx,f16c"))) int convertWithF16c(const Half* from, float* to, int count) {
  int done = 0;
  for (; done + kLanes <= count; done += kLanes)
    _mm256_storeu_ps(to + done,
                     _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done))));
  return done;
}

__attribute__((target("avx,f16c"))) int convertWithF16c(const float* from, Half* to, int count) {
  int done = 0;
  for (; done + kLanes <= count; done += kLanes)
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm256_cvtps_ph(_mm256_loadu_ps(from + done), _MM_FROUND_TO_NEAREST_INT));
  return done;
}
#endif

template <class From, class To>
int convertInHardware([[maybe_unused]] const From* from, [[maybe_unused]] To* to,
                      [[maybe_unused]] int count) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx") && __builtin_cpu_supports("f16c"))
    return convertWithF16c(from, to, count);
#endif
  return 0;
}

template <class From, class To>
KS_SIMD_TEMPLATE void convertFrom(int first, const From* from, To* to, int count) {
#pragma omp simd
  for (int i = first; i < count; ++i) to[i] = narrow<To>(widen(from[i]));
}

}  // namespace

void convertRun(const Half* from, float* to, int count) {
  convertFrom(convertInHardware(from, to, count), from, to, count);
}
void convertRun(const float* from, Half* to, int count) {
  convertFrom(convertInHardware(from, to, count), from, to, count);
}
void convertRun(const BFloat16* from, float* to, int count) { convertFrom(0, from, to, count); }
void convertRun(const float* from, BFloat16* to, int count) { convertFrom(0, from, to, count); }

}  // namespace ks
