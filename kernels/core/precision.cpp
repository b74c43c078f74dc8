#include "kernels/core/precision.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/core/half.h"

namespace ks {
namespace {

template <class From, class To>
Array converted(const Array& array, DType dtype) {
  Array result(dtype, array.shape());
  const auto* from = reinterpret_cast<const From*>(array.bytes().data());
  std::transform(from, from + array.size(), reinterpret_cast<To*>(result.bytes().data()),
                 [](From value) { return narrow<To>(widen(value)); });
  return result;
}

// Calls `use` with a value of the dtype's C++ type, where 16-bit floats count as float.
template <class Use>
Array withTypeOf(DType dtype, Use use) {
  switch (dtype) {
    case DType::UInt8:
      return use(std::uint8_t{});
    case DType::UInt16:
      return use(std::uint16_t{});
    case DType::Int32:
      return use(std::int32_t{});
    case DType::Int64:
      return use(std::int64_t{});
    case DType::Float64:
      return use(double{});
    default:
      return use(float{});
  }
}

}  // namespace

Array castTo(const Array& array, DType dtype) {
  if (array.dtype() == dtype) return array;
  const Array wide = widened(array);
  const Array cast = withTypeOf(wide.dtype(), [&]<class From>(From) {
    return withTypeOf(dtype, [&]<class To>(To) {
      Array result(dtypeOf<To>(), array.shape());
      std::ranges::transform(wide.values<From>(), result.data<To>(),
                             [](From value) { return static_cast<To>(value); });
      return result;
    });
  });
  return narrowed(cast, dtype);
}

Array widened(const Array& array) {
  if (array.dtype() == DType::Float16) return converted<Half, float>(array, DType::Float32);
  return array.dtype() == DType::BFloat16 ? converted<BFloat16, float>(array, DType::Float32) : array;
}

std::vector<Array> widened(const std::vector<Array>& arrays) {
  std::vector<Array> wide;
  wide.reserve(arrays.size());
  for (const auto& array : arrays) wide.push_back(widened(array));
  return wide;
}

Array narrowed(const Array& array, DType dtype) {
  if (dtype == DType::Float16) return converted<float, Half>(array, dtype);
  return dtype == DType::BFloat16 ? converted<float, BFloat16>(array, dtype) : array;
}

// Under the least normal float32, a kernel may flush to zero.
double roundingOf(double value, DType dtype) {
  if (dtype == DType::Float16) return std::max(0x1p-11 * std::abs(value), 0x1p-25);
  return std::max((dtype == DType::BFloat16 ? 0x1p-8 : 0x1p-24) * std::abs(value), 0x1p-126);
}

double largestOf(DType dtype) {
  if (dtype == DType::Float16) return 65504;
  return dtype == DType::BFloat16 ? 0x1.fep127 : std::numeric_limits<float>::max();
}

}  // namespace ks
