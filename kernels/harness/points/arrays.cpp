#include "kernels/harness/points/arrays.h"

namespace ks {

std::span<const Point> asPoints(const Array& coordinates) {
  return {reinterpret_cast<const Point*>(coordinates.data<float>()),
          static_cast<std::size_t>(coordinates.size() / 3)};
}

Array asClouds(std::span<const Point> points, std::int64_t batch) {
  return Array::fromBytes(DType::Float32, {batch, std::ssize(points) / batch, 3}, std::as_bytes(points));
}

Clouds viewClouds(const Array& clouds, const Array& lengths) {
  return {{static_cast<int>(clouds.dim(0)), static_cast<int>(clouds.dim(1))},
          asPoints(clouds).data(),
          lengths ? lengths.data<std::int64_t>() : nullptr};
}

std::vector<std::int64_t> asIndices(const Array& indices) {
  const auto widen = [](auto values) { return std::vector<std::int64_t>(values.begin(), values.end()); };
  return indices.dtype() == DType::Int32 ? widen(indices.values<std::int32_t>())
                                         : widen(indices.values<std::int64_t>());
}

Array indexArray(Shape shape, const std::vector<std::int64_t>& indices, DType dtype) {
  if (dtype == DType::Int64) return Array::of(std::move(shape), indices);
  return Array::of(std::move(shape), std::vector<std::int32_t>(indices.begin(), indices.end()));
}

DType indexTypeOf(const Params& params) {
  return params.contains("index_type") ? parseDType(toString(params.at("index_type"))) : DType::Int64;
}

}  // namespace ks
