#include "kernels/core/array.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/core/error.h"
#include "kernels/include/kernelscope.h"

namespace ks {
namespace {

constexpr std::array<DTypeInfo, 8> kDTypes{{
    {DType::UInt8, "uint8", "|u1", KS_TYPE_UINT, 1},
    {DType::UInt16, "uint16", "<u2", KS_TYPE_UINT, 2},
    {DType::Int32, "int32", "<i4", KS_TYPE_INT, 4},
    {DType::Int64, "int64", "<i8", KS_TYPE_INT, 8},
    {DType::Float32, "float32", "<f4", KS_TYPE_FLOAT, 4},
    {DType::Float64, "float64", "<f8", KS_TYPE_FLOAT, 8},
    {DType::Float16, "float16", "<f2", KS_TYPE_FLOAT, 2},
    {DType::BFloat16, "bfloat16", "|V2", KS_TYPE_BFLOAT, 2},
}};

void requireBytes(DType dtype, const Shape& shape, std::size_t actual) {
  if (const auto expected = byteCount(dtype, shape); expected != actual) {
    throw InputError(fmt::format("an array of {} {} takes {} bytes, not {}", toString(shape),
                                 info(dtype).name, expected, actual));
  }
}

}  // namespace

const DTypeInfo& info(DType dtype) { return kDTypes.at(static_cast<std::size_t>(dtype)); }

DType parseDType(std::string_view text) {
  for (const auto& entry : kDTypes) {
    if (entry.name == text || entry.descr == text) return entry.dtype;
  }
  throw InputError(fmt::format("unknown element type '{}'", text));
}

std::size_t byteCount(DType dtype, const Shape& shape) {
  auto bytes = static_cast<std::int64_t>(info(dtype).size);
  for (const auto extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(bytes, extent, &bytes)) {
      throw InputError(fmt::format("{} is not a valid shape", toString(shape)));
    }
  }
  return static_cast<std::size_t>(bytes);
}

std::string toString(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

Array::Array(DType dtype, Shape shape) : dtype_(dtype), shape_(std::move(shape)) {
  const auto owner = std::make_shared<std::vector<std::byte>>(byteCount(dtype_, shape_));
  bytes_ = *owner;
  owner_ = owner;
}

Array Array::fromBytes(DType dtype, Shape shape, std::span<const std::byte> bytes) {
  requireBytes(dtype, shape, bytes.size());
  Array array(dtype, std::move(shape));
  std::ranges::copy(bytes, array.bytes().begin());
  return array;
}

Array Array::truncated(std::size_t axis, std::int64_t length) const {
  if (length == dim(axis)) return *this;
  Shape shape = shape_;
  shape[axis] = length;
  Array result(dtype_, shape);
  const auto step =
      byteCount(dtype_, Shape(shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1, shape.end()));
  const auto* from = bytes().data();
  for (auto rest = result.bytes(); !rest.empty(); rest = rest.subspan(length * step)) {
    std::copy_n(from, length * step, rest.begin());
    from += dim(axis) * step;
  }
  return result;
}

std::int64_t Array::size() const { return static_cast<std::int64_t>(bytes().size() / info(dtype_).size); }

Array Array::reshaped(Shape shape) const {
  requireBytes(dtype_, shape, bytes().size());
  Array result = *this;
  result.shape_ = std::move(shape);
  return result;
}

Array Array::thinned(std::int64_t stride) const {
  if (stride == 1 || size() == 0) return *this;
  Shape shape = shape_;
  shape[0] = (dim(0) + stride - 1) / stride;
  shape[1] = (dim(1) + stride - 1) / stride;
  Array result(dtype_, shape);
  const auto pixelBytes = bytes().size() / (dim(0) * dim(1));
  std::byte* to = result.bytes().data();
  for (std::int64_t y = 0; y < dim(0); y += stride) {
    for (std::int64_t x = 0; x < dim(1); x += stride, to += pixelBytes) {
      std::memcpy(to, bytes().data() + (y * dim(1) + x) * pixelBytes, pixelBytes);
    }
  }
  return result;
}

Array Array::everyNthRow(std::int64_t stride) const {
  if (stride == 1) return *this;
  std::vector<std::int64_t> rows;
  for (std::int64_t item = 0; item < dim(0); ++item) {
    for (std::int64_t row = 0; row < dim(1); row += stride) rows.push_back(item * dim(1) + row);
  }
  Shape shape = shape_;
  shape[1] = (dim(1) + stride - 1) / stride;
  return reshaped({dim(0) * dim(1), size() / dim(0) / dim(1)}).taken(rows).reshaped(shape);
}

Array Array::taken(std::span<const std::int64_t> places) const {
  Shape shape = shape_;
  shape.at(0) = 1;
  const std::size_t entryBytes = byteCount(dtype_, shape);
  shape[0] = std::ssize(places);
  Array result(dtype_, shape);
  auto to = result.bytes().begin();
  for (const auto place : places)
    to = std::ranges::copy(bytes().subspan(place * entryBytes, entryBytes), to).out;
  return result;
}

bool Array::operator==(const Array& other) const {
  return dtype_ == other.dtype_ && shape_ == other.shape_ && bytes().size() == other.bytes().size() &&
         (bytes().empty() || std::memcmp(bytes().data(), other.bytes().data(), bytes().size()) == 0);
}

void Array::requireType(DType wanted) const {
  if (dtype_ != wanted) {
    throw InputError(fmt::format("expected an array of {}, got {}", info(wanted).name, info(dtype_).name));
  }
}

}  // namespace ks
