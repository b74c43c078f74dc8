#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ks {

enum class DType : std::uint8_t { UInt8, UInt16, Int32, Int64, Float32, Float64, Float16, BFloat16 };

struct DTypeInfo {
  DType dtype;
  std::string_view name;   ///< as NumPy spells it: "float32"
  std::string_view descr;  ///< as a .npy header spells it: "<f4". NumPy has no bfloat16.
  std::uint8_t code;       ///< KS_TYPE_*
  std::size_t size;
};

const DTypeInfo& info(DType dtype);
/// Takes a name or a .npy descriptor. Throws InputError for any other text.
DType parseDType(std::string_view text);

template <class T>
consteval DType dtypeOf() {
  if constexpr (std::is_same_v<T, std::uint8_t>) {
    return DType::UInt8;
  } else if constexpr (std::is_same_v<T, std::uint16_t>) {
    return DType::UInt16;
  } else if constexpr (std::is_same_v<T, std::int32_t>) {
    return DType::Int32;
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return DType::Int64;
  } else if constexpr (std::is_same_v<T, float>) {
    return DType::Float32;
  } else {
    static_assert(std::is_same_v<T, double>);
    return DType::Float64;
  }
}

using Shape = std::vector<std::int64_t>;

/// The bytes that such an array takes. Throws InputError for a negative or overflowing shape.
std::size_t byteCount(DType dtype, const Shape& shape);
std::string toString(const Shape& shape);

/// A compact, row-major array in host memory. Copies share their elements, as tensors do.
class Array {
 public:
  Array() = default;
  /// Filled with zeros.
  Array(DType dtype, Shape shape);

  template <class T>
  static Array of(Shape shape, const std::vector<T>& values) {
    return fromBytes(dtypeOf<T>(), std::move(shape), std::as_bytes(std::span(values)));
  }
  /// Takes the elements over, without a copy.
  template <class T>
  static Array adopt(Shape shape, std::vector<T>&& values) {
    const auto owner = std::make_shared<std::vector<T>>(std::move(values));
    Array array;
    array.dtype_ = dtypeOf<T>();
    array.bytes_ = std::as_writable_bytes(std::span(*owner));
    array.owner_ = owner;
    return array.reshaped(std::move(shape));
  }
  static Array fromBytes(DType dtype, Shape shape, std::span<const std::byte> bytes);

  /// False for a default-made array, which stands for an absent port.
  explicit operator bool() const { return owner_ != nullptr; }
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  std::int64_t dim(std::size_t axis) const { return shape_.at(axis); }
  std::int64_t size() const;

  std::span<std::byte> bytes() { return owner_ ? bytes_ : std::span<std::byte>(); }
  std::span<const std::byte> bytes() const { return owner_ ? bytes_ : std::span<std::byte>(); }

  /// Throws InputError unless T is the element type.
  template <class T>
  T* data() {
    requireType(dtypeOf<T>());
    return reinterpret_cast<T*>(bytes().data());
  }
  template <class T>
  const T* data() const {
    requireType(dtypeOf<T>());
    return reinterpret_cast<const T*>(bytes().data());
  }
  template <class T>
  std::span<const T> values() const {
    return {data<T>(), static_cast<std::size_t>(size())};
  }

  /// The same elements under another shape of the same size.
  Array reshaped(Shape shape) const;
  /// Every `stride`-th row and column of an array whose first two axes are an image's.
  Array thinned(std::int64_t stride) const;

  /// Every `stride`-th entry of the second axis.
  Array everyNthRow(std::int64_t stride) const;
  /// The first `length` entries of an axis.
  Array truncated(std::size_t axis, std::int64_t length) const;
  /// The entries of the first axis at these places.
  Array taken(std::span<const std::int64_t> places) const;

  /// Equal in type, shape and every bit.
  bool operator==(const Array& other) const;

 private:
  void requireType(DType wanted) const;

  DType dtype_ = DType::UInt8;
  Shape shape_;
  std::shared_ptr<void> owner_;
  std::span<std::byte> bytes_;
};

using Arrays = std::map<std::string, Array>;

}  // namespace ks
