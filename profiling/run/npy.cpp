#include "profiling/run/npy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "kernels/api/error.h"

namespace ks {
namespace {

constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
constexpr std::size_t kPrefixBytes = kMagic.size() + 2;

std::string_view between(std::string_view text, std::string_view before, char after) {
  const auto start = text.find(before);
  if (start == std::string_view::npos) throw InputError("its .npy header is damaged");
  text.remove_prefix(start + before.size());
  return text.substr(0, text.find(after));
}

}  // namespace

std::string toNpy(const Array& array) {
  std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", info(array.dtype()).descr,
                  fmt::join(array.shape(), ", "), array.shape().size() == 1 ? "," : "");
  header.append(63 - (kPrefixBytes + header.size()) % 64, ' ').push_back('\n');
  std::string file(kMagic);
  file.push_back(static_cast<char>(header.size() % 256));
  file.push_back(static_cast<char>(header.size() / 256));
  return file.append(header).append(reinterpret_cast<const char*>(array.bytes().data()),
                                    array.bytes().size());
}

Array fromNpy(std::string_view bytes) {
  if (bytes.size() < kPrefixBytes || !bytes.starts_with(kMagic))
    throw InputError("it is not a version 1 .npy file");
  const std::size_t headerBytes =
      static_cast<unsigned char>(bytes[8]) + 256UL * static_cast<unsigned char>(bytes[9]);
  const auto header = bytes.substr(kPrefixBytes, headerBytes);
  if (between(header, "'fortran_order': ", ',') != "False") throw InputError("it is not in row-major order");
  Shape shape;
  std::istringstream extents{std::string(between(header, "'shape': (", ')'))};
  for (std::int64_t extent = 0; extents >> extent; extents.ignore()) shape.push_back(extent);
  const auto data = bytes.substr(kPrefixBytes + header.size());
  return Array::fromBytes(parseDType(between(header, "'descr': '", '\'')), shape,
                          std::as_bytes(std::span(data)));
}

}  // namespace ks
