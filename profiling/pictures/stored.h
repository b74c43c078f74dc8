#pragma once

#include <array>

#include "profiling/model/run_folder.h"

namespace ks {

/// In a shape: any size above zero.
inline constexpr std::int64_t kAny = -1;

/// One of a case's outputs or view arrays. Throws InputError if it is missing, or not of this type and shape.
Array stored(const Run& run, const std::map<std::string, std::string>& paths, const std::string& name,
             DType dtype, const Shape& shape);

/// Of an axis of which every `stride`-th entry was stored.
inline std::int64_t thinnedSize(std::int64_t size, std::int64_t stride) {
  return (size + stride - 1) / stride;
}

using Position = std::array<float, 3>;

/// Of an array [N,3].
std::span<const Position> positionsIn(const Array& array);
/// [N,3], without those that are NaN.
Array positionArray(std::span<const Position> positions);

}  // namespace ks
