// The 16-bit floats, as storage. On the host their conversions have no branches, so that loops over them
// vectorise. Narrowing rounds to the nearest, and ties to even.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define KS_CONVERSION __host__ __device__ __forceinline__
#else
#define KS_CONVERSION [[gnu::always_inline]] inline
#endif

namespace ks {

struct Half {
  std::uint16_t bits;
};

struct BFloat16 {
  std::uint16_t bits;
};

template <class To, class From>
KS_CONVERSION To sameBits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

/// `condition ? a : b`, by masks.
KS_CONVERSION std::uint32_t chooseBits(bool condition, std::uint32_t a, std::uint32_t b) {
  const std::uint32_t mask = 0U - static_cast<std::uint32_t>(condition);
  return (a & mask) | (b & ~mask);
}

KS_CONVERSION float widen(float value) { return value; }
KS_CONVERSION float widen(BFloat16 value) { return sameBits<float>(std::uint32_t{value.bits} << 16U); }
KS_CONVERSION float widen(Half value) {
#ifdef __CUDA_ARCH__
  return __half2float(__ushort_as_half(value.bits));
#else
  const std::uint32_t size = (value.bits & 0x7fffU) << 13U;
  const std::uint32_t normal = size + chooseBits(size >= 0x0f800000U, 0x70000000U, 0x38000000U);
  // A subnormal is read as if it had a leading one, which is then taken away.
  const auto tiny = sameBits<std::uint32_t>(sameBits<float>(size + 0x38800000U) - 0x1p-14F);
  return sameBits<float>(chooseBits(size < 0x00800000U, tiny, normal) | (value.bits & 0x8000U) << 16U);
#endif
}

template <class T>
KS_CONVERSION T narrow(float value) {
  return value;
}

template <>
KS_CONVERSION BFloat16 narrow<BFloat16>(float value) {
#ifdef __CUDA_ARCH__
  return {__bfloat16_as_ushort(__float2bfloat16_rn(value))};
#else
  const auto bits = sameBits<std::uint32_t>(value);
  const std::uint32_t rounded = (bits + 0x7fffU + (bits >> 16U & 1U)) >> 16U;
  return {static_cast<std::uint16_t>(chooseBits((bits & 0x7fffffffU) > 0x7f800000U, 0x7fffU, rounded))};
#endif
}

template <>
KS_CONVERSION Half narrow<Half>(float value) {
#ifdef __CUDA_ARCH__
  return {__half_as_ushort(__float2half_rn(value))};
#else
  const auto bits = sameBits<std::uint32_t>(value);
  const std::uint32_t size = bits & 0x7fffffffU;
  const std::uint32_t normal = (size - 0x38000000U + 0xfffU + (size >> 13U & 1U)) >> 13U;
  // Floats near one half are spaced as the subnormals are, so this sum does their rounding.
  const std::uint32_t tiny = sameBits<std::uint32_t>(sameBits<float>(size) + 0.5F) - 0x3f000000U;
  const std::uint32_t huge = chooseBits(size > 0x7f800000U, 0x7e00U, 0x7c00U);
  const std::uint32_t half =
      chooseBits(size >= 0x47800000U, huge, chooseBits(size < 0x38800000U, tiny, normal));
  return {static_cast<std::uint16_t>(half | (bits >> 16U & 0x8000U))};
#endif
}

}  // namespace ks
