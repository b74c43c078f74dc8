#include "profiling/pictures/stored.h"

#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"
#include "profiling/pictures/array_cache.h"

namespace ks {

ArrayReader RunArrays::readerOf(const ArrayPaths& paths) {
  return {paths, [this](const std::string& path) {
            Array& array = loadedByPath_[path];
            if (!array) array = cachedArray(run_, path);
            return array;
          }};
}

void requireSameSizes(bool same) {
  if (!same) throw InputError("the reference's and the kernel's arrays were stored at different sizes");
}

std::span<const Position> positionsIn(const Array& array) {
  return {reinterpret_cast<const Position*>(array.data<float>()), static_cast<std::size_t>(array.dim(0))};
}

Array positionArray(std::span<const Position> positions) {
  std::vector<Position> kept;
  std::ranges::copy_if(positions, std::back_inserter(kept),
                       [](const Position& p) { return !std::isnan(p[0]); });
  return Array::fromBytes(DType::Float32, {std::ssize(kept), 3}, std::as_bytes(std::span(kept)));
}

}  // namespace ks
