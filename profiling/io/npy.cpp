#include <nlohmann/json.hpp>

#include "kernels/core/json.h"
#include "kernels/include/kernelscope.h"
#include "profiling/io/npy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "profiling/base/text.h"
#include "profiling/io/tensors/tensor.h"

namespace ks {
namespace {

constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
constexpr std::size_t kPrefixBytes = kMagic.size() + 2;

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
  const Tensor tensor = parseNpy(bytes);
  if (tensor.structured || tensor.columnMajor || tensor.type.bigEndian)
    throw InputError("it is not plain, little-endian and row-major");
  const auto descr = fmt::format("{}{}{}", tensor.type.size == 1 ? '|' : '<',
                                 lowerCase({&tensor.type.kind, 1}), tensor.type.size);
  return Array::fromBytes(parseDType(descr), tensor.shape, std::as_bytes(std::span(tensor.data)));
}

std::string toSafetensors(const Arrays& arrays) {
  // The layout is recorded, so that the reader never has to infer it from a small failing input.
  Json header{{"__metadata__", {{"layout", "channels-last"}}}};
  std::string data;
  for (const auto& [name, array] : arrays) {
    const DTypeInfo& type = info(array.dtype());
    const char kind = type.code == KS_TYPE_FLOAT ? 'F' : (type.code == KS_TYPE_INT ? 'I' : 'U');
    header[name] = {{"dtype", kind + std::to_string(8 * type.size)},
                    {"shape", array.shape()},
                    {"data_offsets", {data.size(), data.size() + array.bytes().size()}}};
    data.append(reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size());
  }
  std::string text = dump(header);
  text.append((8 - text.size() % 8) % 8, ' ');
  const std::uint64_t length = text.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + text + data;
}

}  // namespace ks
