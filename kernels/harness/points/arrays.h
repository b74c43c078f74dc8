// Clouds and indices as arrays in host memory.
#pragma once

#include "kernels/common/clouds.h"
#include "kernels/core/op.h"

namespace ks {

std::span<const Point> asPoints(const Array& coordinates);
/// Of clouds [B,N,3].
inline std::span<const Point> firstCloud(const Array& clouds) {
  return asPoints(clouds).first(clouds.dim(1));
}
/// `points` holds `batch` clouds of equal size, one after another.
Array asClouds(std::span<const Point> points, std::int64_t batch);
/// Over the arrays' own memory. `lengths` may be absent.
Clouds viewClouds(const Array& clouds, const Array& lengths);

/// Indices of either width.
std::vector<std::int64_t> asIndices(const Array& indices);
Array indexArray(Shape shape, const std::vector<std::int64_t>& indices, DType dtype);
/// What the parameter `index_type` asks for.
DType indexTypeOf(const Params& params);

}  // namespace ks
