#include "profiling/io/tensors/tensor.h"

#include <fmt/format.h>

#include "kernels/core/error.h"

namespace ks {
namespace {

template <class T, class Read>
Array gather(const Tensor& tensor, Read read) {
  Array array(dtypeOf<T>(), tensor.shape);
  std::vector<std::size_t> strides;
  strides.reserve(tensor.shape.size());
  for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) strides.push_back(tensor.stride(axis));
  Shape place(tensor.shape.size());
  std::size_t offset = 0;
  for (T& value : std::span(array.data<T>(), array.size())) {
    value = static_cast<T>(read(&tensor.data[offset]));
    for (std::size_t axis = place.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++place[axis] < tensor.shape[axis]) break;
      offset -= strides[axis] * place[axis];
      place[axis] = 0;
    }
  }
  return array;
}

}  // namespace

std::size_t Tensor::stride(std::size_t axis) const {
  std::size_t bytes = itemBytes;
  for (std::size_t other = 0; other < shape.size(); ++other) {
    if (columnMajor ? other < axis : other > axis) bytes *= shape[other];
  }
  return bytes;
}

void Tensor::requireElementsIn(std::size_t bytes) const {
  const std::size_t count = byteCount(DType::UInt8, shape);
  if (itemBytes == 0) throw InputError("its elements are empty");
  if (bytes / itemBytes < count) {
    throw InputError(fmt::format("it is cut short: it has {} of the {} elements of the shape {}",
                                 bytes / itemBytes, count, toString(shape)));
  }
}

void Tensor::bind(std::string_view bytes) {
  requireElementsIn(bytes.size());
  data = bytes.substr(0, byteCount(DType::UInt8, shape) * itemBytes);
}

double Tensor::arrayBytes() const {
  if (structured) return 0;
  const bool narrow = type.isFloat() || (type.kind == 'I' && type.size == 4);
  return static_cast<double>(byteCount(DType::UInt8, shape)) * (narrow ? 4 : 8);
}

Array Tensor::toArray() const {
  if (structured) throw InputError("it is a structured array, where one of plain numbers is needed");
  if (type.isFloat()) return gather<float>(*this, [&](const char* at) { return type.read(at); });
  const auto integer = [&](const char* at) { return type.readInteger(at); };
  return type.kind == 'I' && type.size == 4 ? gather<std::int32_t>(*this, integer)
                                            : gather<std::int64_t>(*this, integer);
}

}  // namespace ks
