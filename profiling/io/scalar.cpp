#include "profiling/io/scalar.h"

#include <fmt/format.h>

#include <cmath>

#include "kernels/core/error.h"
#include "kernels/core/half.h"

namespace ks {

bool Scalar::valid() const {
  if (kind == 'F') return size == 2 || size == 4 || size == 8 || (size == 16 && !bigEndian);
  if (kind == 'B') return size == 2;
  return (kind == 'I' || kind == 'U') && (size == 1 || size == 2 || size == 4 || size == 8);
}

std::int64_t Scalar::readInteger(const char* bytes) const {
  const bool isSigned = kind == 'I';
  switch (size) {
    case 1:
      return isSigned ? std::int64_t{load<std::int8_t>(bytes)} : load<std::uint8_t>(bytes);
    case 2:
      return isSigned ? std::int64_t{load<std::int16_t>(bytes)} : load<std::uint16_t>(bytes);
    case 4:
      return isSigned ? std::int64_t{load<std::int32_t>(bytes)} : load<std::uint32_t>(bytes);
    default:
      return load<std::int64_t>(bytes);
  }
}

double Scalar::readOther(const char* bytes) const {
  if (kind == 'U' && size == 8) return static_cast<double>(load<std::uint64_t>(bytes));
  if (!isFloat()) return static_cast<double>(readInteger(bytes));
  if (kind == 'B') return widen(BFloat16{load<std::uint16_t>(bytes)});
  if (size == 2) return widen(Half{load<std::uint16_t>(bytes)});

  const int top = load<std::uint16_t>(bytes + 8);
  const double sign = top >= 0x8000 ? -1 : 1;
  return sign * std::ldexp(static_cast<double>(load<std::uint64_t>(bytes)), top % 0x8000 - 16383 - 63);
}

std::uint64_t unsignedAt(std::string_view bytes, std::uint64_t offset, int size) {
  if (offset > bytes.size() || bytes.size() - offset < static_cast<std::size_t>(size)) {
    throw InputError(fmt::format("it is cut short: it ends at byte {}, and something should stand at {}",
                                 bytes.size(), offset));
  }
  return Scalar{'U', size}.readInteger(&bytes[offset]);
}

}  // namespace ks
