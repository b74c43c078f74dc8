// Numbers in binary.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace ks {

struct Scalar {
  char kind = 'F';  ///< 'I', 'U', 'F', or 'B' for bfloat16
  int size = 4;
  bool bigEndian = false;

  /// Floats may have 2, 4 or 8 bytes, or be x86's long double in 16.
  bool valid() const;
  bool isFloat() const { return kind == 'F' || kind == 'B'; }

  double read(const char* bytes) const {
    if (kind == 'F' && size == 4) return load<float>(bytes);
    if (kind == 'F' && size == 8) return load<double>(bytes);
    if (kind == 'U' && size == 1) return static_cast<unsigned char>(*bytes);
    return readOther(bytes);
  }
  /// Of an integer, exactly.
  std::int64_t readInteger(const char* bytes) const;
  /// A number that was read as text, as this type would hold it.
  double rounded(double value) const { return kind == 'F' && size == 4 ? static_cast<float>(value) : value; }

 private:
  template <class T>
  T load(const char* bytes) const {
    std::array<char, sizeof(T)> copy{};
    std::memcpy(copy.data(), bytes, sizeof(T));
    if (bigEndian) std::ranges::reverse(copy);
    return std::bit_cast<T>(copy);
  }
  double readOther(const char* bytes) const;
};

/// The little-endian unsigned integer of `size` bytes at `offset`. Throws InputError if the bytes end before
/// it does.
std::uint64_t unsignedAt(std::string_view bytes, std::uint64_t offset, int size);

}  // namespace ks
