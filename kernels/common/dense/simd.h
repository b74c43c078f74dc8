// Float32 arithmetic on rows of float32, float16 or bfloat16 elements, for the CPU variants.
//
// A float16 conversion in integer arithmetic costs several times as much as the multiply-add that it feeds.
// So `withSimd` compiles a kernel once for each instruction set, and the kernel converts its elements in
// registers, through `Simd`.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>

#include "kernels/common/dense/elements.h"
#include "kernels/common/dense/simd_conversions.h"

namespace ks {

template <int N>
using Floats = std::array<float, N>;

/// N floats in a register, as GCC's vector extension. An array is promoted to registers reliably only if it
/// is read and written through these. They are passed by reference, since their calling convention depends on
/// the instruction set.
template <int N>
struct FloatRegister {
  using Type [[gnu::vector_size(N * sizeof(float))]] = float;
  Type lanes;

  explicit FloatRegister(const float* from) { std::memcpy(&lanes, from, sizeof lanes); }
  void store(float* to) const { std::memcpy(to, &lanes, sizeof lanes); }
};

template <>
struct FloatRegister<1> {
  float lanes;

  explicit FloatRegister(const float* from) : lanes(*from) {}
  void store(float* to) const { *to = lanes; }
};

/// @tparam Lanes The floats in a register: 16 for AVX-512, 8 for AVX2, and 4 for any other CPU.
template <int Lanes>
struct Simd {
  static constexpr int kLanes = Lanes;

  /// Converts N elements, where N is 1, or a power of two from 4 on.
  template <int N, class From, class To>
  static void convert(const From* from, To* to) {
    if constexpr (N == 16 && Lanes == 8 && kIsFloat<From> && std::is_same_v<To, BFloat16>) {
      narrowTwoVectors(from, to);
    } else if constexpr (N > Lanes) {
      convert<N / 2>(from, to);
      convert<N / 2>(from + (N / 2), to + (N / 2));
    } else if constexpr (kIsFloat<From> && kIsFloat<To>) {
      FloatRegister<N>(from).store(to);
    } else if constexpr (Lanes >= 8 && requires { VectorConversion<N>::convert(from, to); }) {
      VectorConversion<N>::convert(from, to);
    } else {
      for (int i = 0; i < N; ++i) to[i] = narrow<To>(widen(from[i]));
    }
  }

  template <int N, class T>
  static Floats<N> load(const T* from) {
    Floats<N> values;
    convert<N>(from, values.data());
    return values;
  }

  template <class T>
  static float loadOne(const T* from) {
    return load<1>(from)[0];
  }
  template <class T>
  static void storeOne(T* to, float value) {
    convert<1>(&value, to);
  }

  /// Covers [first, count) with the widest vectors that fit, and calls visit(n, start) for each. The
  /// vector's length n is a std::integral_constant.
  template <int N = Lanes, class Visit>
  static void forEachVector(int count, Visit visit, int first = 0) {
    for (; first + N <= count; first += N) visit(std::integral_constant<int, N>(), first);
    if constexpr (N > 1) {
      if (first < count) forEachVector<(N > 4 ? N / 2 : 1)>(count, visit, first);
    }
  }

  template <class From, class To>
  static void convert(const From* from, To* to, int count) {
    forEachVector<2 * Lanes>(count, [&](auto n, int i) { convert<n>(from + i, to + i); });
  }

  /// Converts `count` elements of a row from `first` on to float32, with zeros for those outside [low, high).
  template <class T>
  static void widenRange(const T* row, int low, int high, int first, int count, float* to) {
    const int begin = std::clamp(low - first, 0, count);
    const int end = std::clamp(high - first, begin, count);
    std::fill_n(to, begin, 0.0F);
    if (begin < end) convert(row + (first + begin), to + begin, end - begin);
    std::fill_n(to + end, count - end, 0.0F);
  }

  /// sums += scale * row, for N elements.
  template <int N, class T>
  static void addScaled(float* sums, float scale, const T* row) {
    FloatRegister<N> sum(sums);
    sum.lanes += scale * FloatRegister<N>(load<N>(row).data()).lanes;
    sum.store(sums);
  }

  /// sums += a * b, for N elements.
  template <int N, class A, class B>
  static void addProducts(float* sums, const A* a, const B* b) {
    FloatRegister<N> sum(sums);
    sum.lanes += FloatRegister<N>(load<N>(a).data()).lanes * FloatRegister<N>(load<N>(b).data()).lanes;
    sum.store(sums);
  }

  template <class T>
  static void addScaled(float* sums, float scale, const T* row, int count) {
    forEachVector(count, [&](auto n, int i) { addScaled<n>(sums + i, scale, row + i); });
  }

  template <int N = Lanes, class A, class B>
  static float dot(const A* a, const B* b, int count) {
    float sum = 0;
    int done = 0;
    if (count >= N) {
      Floats<N> sums{};
      for (; done + N <= count; done += N) addProducts<N>(sums.data(), a + done, b + done);
      sum = total<N>(sums.data());
    }
    if constexpr (N > 1) {
      if (done < count) sum += dot<(N > 4 ? N / 2 : 1)>(a + done, b + done, count - done);
    }
    return sum;
  }

  /// The sum of a vector's lanes, by halves.
  template <int N>
  static float total(const float* values) {
    if constexpr (N == 1) {
      return values[0];
    } else {
      FloatRegister<N / 2> half(values);
      half.lanes += FloatRegister<N / 2>(values + (N / 2)).lanes;
      Floats<N / 2> sums;
      half.store(sums.data());
      return total<N / 2>(sums.data());
    }
  }
};

/// The lanes of the widest `Simd` that this CPU can run.
int simdLanes();
/// Caps that number for the whole process, so that a new CPU can test the code paths of an old one.
void capSimdLanes(int lanes);

// `flatten` inlines all that the body calls, which is what compiles the body for the instruction set.
#ifdef __x86_64__
template <class Body>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl,avx2,fma,f16c,bmi,bmi2"),
  gnu::flatten]] void withAvx512(Body& body) {
  body(Simd<16>());
}
template <class Body>
[[gnu::target("avx2,fma,f16c,bmi,bmi2"), gnu::flatten]] void withAvx2(Body& body) {
  body(Simd<8>());
}
#endif
template <class Body>
[[gnu::flatten]] void withBaseline(Body& body) {
  body(Simd<4>());
}

/// Calls body(Simd<Lanes>()) for this CPU. An OpenMP parallel region must be outside the body, since it
/// becomes a function of its own.
template <class Body>
void withSimd(Body body) {
#ifdef __x86_64__
  const int lanes = simdLanes();
  if (lanes == 16) return withAvx512(body);
  if (lanes == 8) return withAvx2(body);
#endif
  withBaseline(body);
}

}  // namespace ks
